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
	// Check reads the tree as it is now. A policy that does not fit the tree, such as a root that
	// matches nothing, gives CodeInvalid.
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
