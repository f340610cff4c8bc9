// Package archcheck checks a Go repository against its architecture policy.
package archcheck

import (
	"context"

	"github.com/lintel/lintel/contracts/protocol"
)

// The two files that govern the folder in which they stand.
const (
	PolicyFile   = "architecture-policy.yaml"
	BaselineFile = ".architecture-baseline.json"
)

// MaxFileSize is the most bytes of a baseline, a Go file or a go.mod.
const MaxFileSize = 64 << 20

// Rules is the content of the two files. The caller reads them, so that it can keep to content that
// is no longer on the disk. A missing baseline is nil.
type Rules struct {
	Policy   []byte `json:"policy"`
	Baseline []byte `json:"baseline"`
}

// Open prepares to check the tree at root, an absolute path, and reads none of it yet. Rules that do
// not parse give a *protocol.Error with CodeInvalid, which names the place and the likely fix.
type Open func(root string, rules Rules) (Checker, error)

// Checker holds one tree under one set of rules. It is not safe for concurrent use. Findings are
// data; an error means that the check itself failed.
type Checker interface {
	// Check reads the tree as it is now. A go.mod that is missing or broken gives CodeInvalid.
	Check(ctx context.Context) (Report, error)
	// Preview reports only the violations that writing the overlay would add or make worse, and that
	// the baseline does not cover. It compares with what the overlay's files hold on the disk now;
	// the rest of the tree is as the last Check and the calls of Wrote since then left it.
	Preview(ctx context.Context, overlay Overlay) (Report, error)
	// Wrote says that the overlay is on the disk now, so that no new Check is needed.
	Wrote(overlay Overlay)
	// Prune returns the baseline without the report's stale entries and with its ceilings lowered to
	// the report's sizes, and how many entries that changed. It never adds or raises.
	Prune(report Report) (baseline []byte, changed int)
	// Loosened says, one line each, in what next allows more than the checker's rules do.
	Loosened(next Rules) ([]string, error)

	// Outline is a map of the modules in at most budget bytes. It reads nothing.
	Outline(budget int) string
	// Describe sums the tree up by module. Like Brief and Since, it reads the tree only if no Check has.
	Describe(ctx context.Context) (protocol.Architecture, error)
	// Brief says in at most budget bytes what to know before editing a module, which is named by its id or by a path in it.
	Brief(ctx context.Context, module string, budget int) (Briefing, error)
	// Since compares the tree and the rules with the last commit that ref and HEAD have in common. It runs git.
	Since(ctx context.Context, ref string) (protocol.ArchitectureChange, error)
}

// Infer draws up rules that the tree at root passes, and writes nothing.
type Infer func(ctx context.Context, root string) (Rules, error)

// Briefing is what a contributor to one module needs.
type Briefing struct {
	Module string
	// Roots are its folders, and Nested those inside them that belong to other modules.
	Roots, Nested []string
	Text          string
}

// Overlay maps paths from the root, with forward slashes, to their new content. Nil deletes a file.
// It may hold files of any kind.
type Overlay map[string][]byte

// Report is the result of a check.
type Report struct {
	// Violations fail the check: the baseline lacks them, or they have outgrown their ceilings.
	Violations []protocol.Violation `json:"violations"`
	// Baselined are known and within their ceilings.
	Baselined []protocol.Violation `json:"baselined"`
	// Stale are baseline entries that match nothing any more.
	Stale []protocol.Violation `json:"stale"`
	// Unchecked says, one line each, which rules could not run and why. They do not pass.
	Unchecked []string `json:"unchecked,omitempty"`
	// Advice fails nothing.
	Advice []protocol.Violation `json:"advice,omitempty"`
	// Misfit, from Check, says with CodeInvalid where the policy names code that is not there. The rest
	// of the report holds all the same: the code may be yet to come.
	Misfit error `json:"-"`
	// Evasions, from Preview, say how the overlay would put code out of the rules' reach.
	Evasions []string `json:"-"`
	// Generated, from Check, says of each Go file whether it has a "Code generated" header. Exempt are the
	// violations that only those headers hide.
	Generated map[string]bool      `json:"-"`
	Exempt    []protocol.Violation `json:"-"`
}

// Worse returns the violations of after that before lacks, or has in a smaller size.
func Worse(before, after []protocol.Violation) []protocol.Violation {
	sizes := make(map[string]int, len(before))
	for _, v := range before {
		sizes[v.Fingerprint] = v.Size
	}
	var worse []protocol.Violation
	for _, v := range after {
		if size, known := sizes[v.Fingerprint]; !known || v.Size > size {
			worse = append(worse, v)
		}
	}
	return worse
}
