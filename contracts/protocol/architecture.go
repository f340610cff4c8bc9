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

// Operations on the architecture of a working folder.
var (
	// ArchitectureRead gives CodeNotFound where there is no policy.
	ArchitectureRead = op[Place, Architecture]("architecture/read")
	// ArchitectureInfer writes nothing.
	ArchitectureInfer = op[Place, ArchitectureDraft]("architecture/infer")
)

// Architecture is a repository as its policy divides it, and as its code really is.
type Architecture struct {
	// Root is the policy's folder. All other paths run from it, with forward slashes.
	Root    string               `json:"root"`
	Modules []ArchitectureModule `json:"modules"`
	Edges   []ModuleEdge         `json:"edges"`
	// Violations fail the check; Baselined ones are accepted; Stale entries of the baseline are mended.
	Violations []Violation `json:"violations"`
	Baselined  []Violation `json:"baselined"`
	Stale      []Violation `json:"stale"`
	// Notes say what could not be measured, and where the policy names code that is not there.
	Notes []string `json:"notes,omitempty"`
}

// ArchitectureModule is one module of an Architecture.
type ArchitectureModule struct {
	ID       string   `json:"id"`
	Owner    string   `json:"owner,omitempty"`
	Roots    []string `json:"roots"`
	Requires []string `json:"requires,omitempty"`
	// Entrypoints are the packages that others may import. None means all.
	Entrypoints []string `json:"entrypoints,omitempty"`
	// Layers are in order, lowest first.
	Layers          []string   `json:"layers,omitempty"`
	CompositionRoot bool       `json:"compositionRoot,omitempty"`
	Files           int        `json:"files"`
	Lines           int        `json:"lines"`
	Headroom        []Headroom `json:"headroom,omitempty"`
	Violations      int        `json:"violations"`
	Baselined       int        `json:"baselined"`
}

// ModuleEdge says that one module's code imports another's.
type ModuleEdge struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Files counts the files that do; File and Line are the first such import.
	Files int    `json:"files"`
	File  string `json:"file"`
	Line  int    `json:"line"`
	// Allowed says that the policy permits the edge, and Cyclic that it lies on a circle.
	Allowed bool `json:"allowed"`
	Cyclic  bool `json:"cyclic,omitempty"`
}

// Headroom is how near a module comes to the cap of one rule. Size may exceed Cap.
type Headroom struct {
	Rule string `json:"rule"`
	Size int    `json:"size"`
	Cap  int    `json:"cap"`
	// File is the one that comes nearest, for a cap on files.
	File string `json:"file,omitempty"`
}

// ArchitectureDraft is a policy inferred from the code, and the baseline under which the code passes it.
type ArchitectureDraft struct {
	// Root is the folder in which the two files belong.
	Root     string `json:"root"`
	Policy   string `json:"policy"`
	Baseline string `json:"baseline"`
}

// ArchitectureChange is what the work since a commit has done to the architecture.
type ArchitectureChange struct {
	// Files are all that differ, under the policy's folder and from it.
	Files        []string         `json:"files,omitempty"`
	AddedEdges   []ModuleEdge     `json:"addedEdges,omitempty"`
	RemovedEdges []ModuleEdge     `json:"removedEdges,omitempty"`
	Contracts    []ContractChange `json:"contracts,omitempty"`
	// Loosened has a finding for each way in which the policy or the baseline allows more.
	Loosened []Violation `json:"loosened,omitempty"`
	// Violations are new or larger, and not in the baseline.
	Violations []Violation `json:"violations,omitempty"`
	// Unchecked says which rules could not run, and why.
	Unchecked []string `json:"unchecked,omitempty"`
}

// ContractChange names the changed files of a module's entrypoints, and the public methods that came and went.
type ContractChange struct {
	Module  string   `json:"module"`
	Files   []string `json:"files,omitempty"`
	Added   []string `json:"added,omitempty"`
	Removed []string `json:"removed,omitempty"`
}
