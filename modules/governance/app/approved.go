package app

import (
	"bytes"
	"fmt"
	"strings"

	patch "github.com/lintel/lintel/modules/patch/contract"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
)

// approved is the content of one folder's rules that a person stands behind. While no command has
// run, that is whatever is on the disk. From the first command until the two are seen to agree again
// it is held outside the workspace, so that neither a crash nor a new thread turns a command's
// change into an approved one.
type approved struct {
	disk Disk
	open archcheck.Open
	root string

	rules archcheck.Rules
	held  bool
	// checker is nil where there is no policy, or where broken says why it cannot be had.
	checker archcheck.Checker
	broken  error
}

func (a *approved) load() {
	held, err := a.disk.Held(a.root)
	if a.held = held != nil; !a.held && err == nil {
		held = new(archcheck.Rules)
		*held, err = a.disk.Rules(a.root)
	}
	if err != nil {
		a.broken = err
		return
	}
	a.set(*held)
}

func (a *approved) set(rules archcheck.Rules) {
	a.rules, a.checker, a.broken = rules, nil, nil
	if rules.Policy != nil {
		a.checker, a.broken = a.open(a.root, rules)
	}
}

func (a *approved) hold() error {
	err := a.disk.Hold(a.root, &a.rules)
	a.held = a.held || err == nil
	return err
}

func (a *approved) release() error {
	if !a.held {
		return nil
	}
	a.held = false
	return a.disk.Hold(a.root, nil)
}

// objection says why next needs a person's yes. A baseline that only tightens needs none.
func (a *approved) objection(next archcheck.Rules) string {
	if differ(next.Policy, a.rules.Policy) {
		return "the architecture policy changes" + a.loosenings(next)
	}
	if !differ(next.Baseline, a.rules.Baseline) {
		return ""
	}
	if a.checker == nil {
		return "the baseline changes"
	}
	loosened, err := a.checker.Loosened(next)
	if err != nil {
		return "the baseline becomes unreadable (" + err.Error() + ")"
	}
	if len(loosened) > 0 {
		return "the baseline grows (" + strings.Join(loosened, "; ") + ")"
	}
	return ""
}

// loosenings ends a reason with what another policy allows that the approved one does not.
func (a *approved) loosenings(next archcheck.Rules) string {
	const most = 8
	if a.checker == nil || next.Policy == nil {
		return ""
	}
	loosened, err := a.checker.Loosened(next)
	if err != nil || len(loosened) == 0 {
		return "" // the question shows the diff in any case
	}
	if len(loosened) > most {
		loosened = append(loosened[:most], fmt.Sprintf("and %d more", len(loosened)-most))
	}
	return ": " + strings.Join(loosened, "; ")
}

// rulesPlan is the edit that leads from the approved rules to next.
func (a *approved) rulesPlan(next archcheck.Rules) patch.Plan {
	policy, baseline := a.disk.RuleFiles(a.root)
	plan := patch.Plan{Dir: a.root}
	add := func(path string, before, after []byte) {
		if differ(before, after) {
			plan.Changes = append(plan.Changes, patch.Change{Path: path, Before: file(before), After: file(after)})
		}
	}
	add(policy, a.rules.Policy, next.Policy)
	add(baseline, a.rules.Baseline, next.Baseline)
	return plan
}

// differ tells a missing file from an empty one.
func differ(a, b []byte) bool { return (a == nil) != (b == nil) || !bytes.Equal(a, b) }

func file(data []byte) *patch.File {
	if data == nil {
		return nil
	}
	return &patch.File{Data: data, Mode: 0o644}
}
