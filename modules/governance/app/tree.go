package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	patch "github.com/lintel/lintel/modules/patch/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
)

// tree follows one governed folder through one turn.
type tree struct {
	approved
	// before is the report from before the turn's first change; nil until there is one.
	before *archcheck.Report
	// current says that the checker knows the tree as it is on the disk.
	current bool
	// changed says that an edit has landed or a command may have run.
	changed bool
	headers *headers
}

func newTree(disk Disk, open archcheck.Open, root string, headers *headers) *tree {
	t := &tree{approved: approved{disk: disk, open: open, root: root}, headers: headers}
	t.load()
	return t
}

// appeared says that a command made this folder's policy, so nobody has approved any.
func (t *tree) appeared() {
	if !t.held {
		t.set(archcheck.Rules{})
	}
}

func (t *tree) approve(rules archcheck.Rules) {
	if differ(rules.Policy, t.rules.Policy) || differ(rules.Baseline, t.rules.Baseline) {
		t.set(rules)
		t.current = false
	}
}

// refresh takes up what a person has done to the rules while the turn had changed nothing.
func (t *tree) refresh() {
	if t.changed || t.held {
		return
	}
	if found, err := t.disk.Rules(t.root); err == nil && (differ(found.Policy, t.rules.Policy) || differ(found.Baseline, t.rules.Baseline)) {
		*t = *newTree(t.disk, t.open, t.root, t.headers)
	}
}

// scan reads the tree. The first report of a turn is what later ones are compared with.
func (t *tree) scan(ctx context.Context) (archcheck.Report, error) {
	var report archcheck.Report
	err := t.broken
	if t.checker != nil && err == nil {
		report, err = t.checker.Check(ctx)
	}
	if t.before == nil && ctx.Err() == nil {
		t.before = &report
	}
	t.current = err == nil
	return report, err
}

func (t *tree) watch(ctx context.Context) error {
	if t.refresh(); t.before == nil {
		_, _ = t.scan(ctx) // a command is not held up by a check that fails; settle reports it
	}
	t.current, t.changed = false, true
	if t.held {
		return nil
	}
	return t.hold()
}

func (t *tree) judge(ctx context.Context, changes []patch.Change) tools.Ruling {
	t.refresh()
	overlay, next, governs := t.overlay(changes)
	var err error
	if !t.current {
		_, err = t.scan(ctx)
	}
	var report archcheck.Report
	ruling := tools.Ruling{Done: func() {
		t.changed = true
		t.headers.approve(t.root, overlay, report.Evasions)
		if t.current {
			t.checker.Wrote(overlay)
		}
		if !governs {
			return
		}
		if t.approve(next); t.held {
			_ = t.hold() // if this fails the older rules stay held, which only asks again
		}
	}}
	t.current = t.current && t.checker != nil

	// The person sees the whole edit, and the end of the turn checks it under the rules that they chose.
	if reason := t.objection(next); reason != "" {
		ruling.AlwaysAsk = reason
		return ruling
	}
	if err == nil && t.checker != nil {
		report, err = t.checker.Preview(ctx, overlay)
		ruling.Violations, ruling.AlwaysAsk = report.Violations, strings.Join(report.Evasions, "; ")
		err = errors.Join(err, unchecked(report))
	}
	if err != nil && slices.ContainsFunc(changes, isSource) {
		ruling.AlwaysAsk = "the edit cannot be checked against the architecture policy: " + err.Error()
	}
	return ruling
}

// overlay restates changes for the checker, and gives the rules as they would leave them.
func (t *tree) overlay(changes []patch.Change) (overlay archcheck.Overlay, next archcheck.Rules, governs bool) {
	overlay, next = archcheck.Overlay{}, t.rules
	policy, baseline := t.disk.RuleFiles(t.root)
	for _, change := range changes {
		var data []byte
		if change.After != nil {
			data = append([]byte{}, change.After.Data...)
		}
		path, _ := filepath.Rel(t.root, change.Path) // both are absolute
		path = filepath.ToSlash(path)
		switch {
		case change.Path == policy || strings.EqualFold(path, archcheck.PolicyFile):
			next.Policy, governs = data, true
		case change.Path == baseline || strings.EqualFold(path, archcheck.BaselineFile):
			next.Baseline, governs = data, true
		default:
			overlay[path] = data
		}
	}
	return overlay, next, governs
}

// settle returns the violations that the turn has added, and prunes what it has mended.
func (t *tree) settle(ctx context.Context, write func(patch.Plan) error, allow func(question string) bool, mayPrune bool) (added []protocol.Violation, pruned int, err error) {
	if !t.changed || t.before == nil {
		return nil, 0, nil
	}
	after, err := t.scan(ctx)
	if err != nil {
		return nil, 0, err
	}
	hidden := t.headers.unapproved(t.root, *t.before, after, allow)
	added = append(archcheck.Worse(t.before.Violations, after.Violations), hidden...)
	// Entries that were stale already are the user's business until the turn mends something itself.
	mended := len(archcheck.Worse(slices.Concat(after.Baselined, after.Violations), t.before.Baselined)) > 0
	if mended && mayPrune && len(hidden) == 0 && t.checker != nil {
		if pruned, err = t.prune(after, write); err != nil {
			return added, 0, fmt.Errorf("prune the baseline: %w", err)
		}
	}
	return added, pruned, unchecked(after)
}

func (t *tree) prune(report archcheck.Report, write func(patch.Plan) error) (int, error) {
	next := t.rules
	var pruned int
	if next.Baseline, pruned = t.checker.Prune(report); pruned == 0 {
		return 0, nil
	}
	plan := t.rulesPlan(next)
	mode := t.disk.Mode(plan.Changes[0].Path)
	plan.Changes[0].Before.Mode, plan.Changes[0].After.Mode = mode, mode
	if err := write(plan); err != nil {
		return 0, err
	}
	t.approve(next)
	return pruned, nil
}

func unchecked(report archcheck.Report) error {
	if len(report.Unchecked) == 0 {
		return nil
	}
	return errors.New(strings.Join(report.Unchecked, "; "))
}

func isSource(change patch.Change) bool {
	return slices.Contains([]string{".go", ".mod", ".work"}, filepath.Ext(change.Path))
}
