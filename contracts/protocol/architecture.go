package protocol

import "fmt"

// Violation is one breach of the architecture policy.
type Violation struct {
	Rule    string `json:"rule"`
	File    string `json:"file"` // from the policy's folder, with forward slashes
	Line    int    `json:"line"`
	Module  string `json:"module"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
	// Fingerprint is 16 hex digits that name the violation wherever its line or the checkout moves.
	Fingerprint string `json:"fingerprint"`
	// Source is the text of the offending line.
	Source string `json:"source,omitempty"`
	// Size is the measure that exceeds a cap. It is no part of the fingerprint.
	Size int `json:"size,omitempty"`
}

// String gives the place, the rule, the source line and the fix, for a person or a model.
func (v Violation) String() string {
	text := fmt.Sprintf("%s:%d: %s: %s", v.File, v.Line, v.Rule, v.Message)
	if v.Source != "" {
		text += "\n    " + v.Source
	}
	return text + "\n    fix: " + v.Fix
}

// ArchitectureCheck is the gate's finding on all that a turn has changed so far.
type ArchitectureCheck struct {
	// Violations were not there when the turn began.
	Violations []Violation `json:"violations,omitempty"`
	// Unapproved names the policy or baseline files that changed without a person's yes.
	Unapproved []string `json:"unapproved,omitempty"`
	// Unchecked says why a part of the check could not run.
	Unchecked string `json:"unchecked,omitempty"`
	// Pruned counts the baseline entries that the turn mended or lowered.
	Pruned int `json:"pruned,omitempty"`
}
