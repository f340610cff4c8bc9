// Package app runs checks and previews over a tree that it keeps in memory.
package app

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"sync"

	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
	"github.com/lintel/lintel/tools/archcheck/domain"
)

// Disk is the tree as it is stored. Names run from its root, with forward slashes.
type Disk interface {
	// Scan reads every Go file and go.mod that the policy covers.
	Scan(ctx context.Context, policy *domain.Policy) (*domain.Tree, error)
	// Read returns nil for a file that does not exist.
	Read(name string) ([]byte, error)
	// Measure returns one surface for each contract, as it would be with the overlay written.
	Measure(ctx context.Context, contracts []domain.Contract, overlay archcheck.Overlay) ([]domain.Surface, error)
	// Past returns what each file that has changed held in the last commit that ref and HEAD share. It
	// may leave out the content of files that wanted refuses.
	Past(ctx context.Context, ref string, wanted func(name string) bool) (archcheck.Overlay, error)
}

type checker struct {
	root     string
	disk     Disk
	policy   *domain.Policy
	baseline domain.Baseline
	tree     *domain.Tree // nil until it is scanned, and again when only a scan can bring it up to date
}

// New parses the rules and reads nothing yet.
func New(root string, disk Disk, rules archcheck.Rules) (archcheck.Checker, error) {
	policy, baseline, err := parse(rules)
	if err != nil {
		return nil, err
	}
	return &checker{root: root, disk: disk, policy: policy, baseline: baseline}, nil
}

func parse(rules archcheck.Rules) (*domain.Policy, domain.Baseline, error) {
	policy, err := parsePolicy(rules.Policy)
	if err != nil {
		return nil, nil, err
	}
	baseline, err := domain.ParseBaseline(rules.Baseline)
	return policy, baseline, err
}

// lastPolicy spares an agent from parsing the same text for each step and each thread. A Policy does not change.
var lastPolicy struct {
	sync.Mutex
	text   string
	policy *domain.Policy
}

func parsePolicy(text []byte) (_ *domain.Policy, err error) {
	lastPolicy.Lock()
	defer lastPolicy.Unlock()
	if lastPolicy.policy == nil || lastPolicy.text != string(text) {
		lastPolicy.text = string(text)
		lastPolicy.policy, err = domain.ParsePolicy(text)
	}
	return lastPolicy.policy, err
}

func (c *checker) Check(ctx context.Context) (archcheck.Report, error) {
	c.tree = nil
	report, _, err := c.check(ctx, false)
	return report, err
}

// scan reads the tree, unless it is known.
func (c *checker) scan(ctx context.Context) (err error) {
	if c.tree == nil {
		c.tree, err = c.disk.Scan(ctx, c.policy)
	}
	return err
}

// check counts every contract's methods in full if exact is set, and otherwise only as far as the rules need.
func (c *checker) check(ctx context.Context, exact bool) (archcheck.Report, []domain.Surface, error) {
	if err := c.scan(ctx); err != nil {
		return archcheck.Report{}, nil, err
	}
	if err := c.tree.Traceable(); err != nil {
		return archcheck.Report{}, nil, err
	}
	surfaces, err := c.disk.Measure(ctx, c.tree.Contracts(c.tree.Files(), exact), nil)
	if err != nil {
		return archcheck.Report{}, nil, err
	}
	return c.baseline.Judge(c.tree, surfaces), surfaces, nil
}

func (c *checker) Preview(ctx context.Context, overlay archcheck.Overlay) (_ archcheck.Report, err error) {
	if err := c.scan(ctx); err != nil {
		return archcheck.Report{}, err
	}
	proposed, stored := c.covered(overlay), archcheck.Overlay{}
	if len(proposed) == 0 {
		return domain.EmptyReport(nil), nil
	}
	for name := range proposed {
		if stored[name], err = c.disk.Read(name); err != nil {
			return archcheck.Report{}, err
		}
	}
	after, err := c.try(ctx, proposed)
	if err != nil {
		return archcheck.Report{}, err
	}
	report := domain.EmptyReport(after.surfaces)
	uncovered := c.baseline.Uncovered(after.violations)
	if len(uncovered)+len(after.evasions) == 0 {
		return report, nil
	}
	before, err := c.try(ctx, stored)
	if err != nil {
		return archcheck.Report{}, err
	}
	report.Violations = append(report.Violations, archcheck.Worse(before.violations, uncovered)...)
	for _, evasion := range archcheck.Worse(before.evasions, after.evasions) {
		report.Evasions = append(report.Evasions, evasion.Message)
	}
	return report, nil
}

// covered keeps those files of the overlay that a scan would read.
func (c *checker) covered(overlay archcheck.Overlay) archcheck.Overlay {
	kept := archcheck.Overlay{}
	for name, content := range overlay {
		if name = path.Clean(name); fs.ValidPath(name) && c.tree.Covers(name) {
			kept[name] = content
		}
	}
	return kept
}

func (c *checker) Wrote(overlay archcheck.Overlay) {
	if c.tree == nil {
		return
	}
	for name, content := range c.covered(overlay) {
		if path.Base(name) == "go.mod" {
			c.tree = nil
			return
		}
		c.tree.Put(name, c.parseFile(name, content))
	}
}

func (c *checker) Prune(report archcheck.Report) ([]byte, int) {
	pruned, changed := c.baseline.Pruned(report)
	return pruned.Encode(), changed
}

func (c *checker) Loosened(next archcheck.Rules) ([]string, error) {
	policy, baseline, err := parse(next)
	if err != nil {
		return nil, fmt.Errorf("read the changed rules: %w", err)
	}
	return append(c.policy.Loosened(policy), c.baseline.Loosened(baseline)...), nil
}
