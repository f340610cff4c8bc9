package domain

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
)

// Rule is one thing that a policy can forbid. It sets the narrowest of the four functions that
// serves, so that an edit reruns little, or none if it is not judged with the rest.
type Rule struct {
	ID   string
	Help string
	// Remedy says why the rule matters and what to do about a finding.
	Remedy string
	// Firm says that neither a baseline nor an exception covers it.
	Firm bool

	onFile    func(t *Tree, f *File) []finding
	onImport  func(p *Policy, f *File, imported Mention, to *Place) []finding
	onGraph   func(t *Tree) []finding
	onSurface func(p *Policy, s Surface) []finding
}

var rules []Rule

// register adds a rule. Call it only to initialise a package's variable, in the rule's own file.
func register(rule Rule) Rule {
	at, _ := slices.BinarySearchFunc(rules, rule, func(a, b Rule) int { return cmp.Compare(a.ID, b.ID) })
	rules = slices.Insert(rules, at, rule)
	return rule
}

// Rules lists every rule, by ID. Do not change the list.
func Rules() []Rule { return rules }

// RuleNamed finds a rule by its ID.
func RuleNamed(id string) (Rule, error) {
	var ids []string
	for _, rule := range Rules() {
		if ids = append(ids, rule.ID); rule.ID == id {
			return rule, nil
		}
	}
	return Rule{}, refusal(fmt.Sprintf("there is no rule %q; %s", id, suggest(id, ids, "the rules are "+strings.Join(ids, ", "))))
}

func firm(id string) bool {
	return slices.ContainsFunc(Rules(), func(rule Rule) bool { return rule.Firm && rule.ID == id })
}

// finding is a violation before it has its rule and fingerprint.
type finding struct {
	file, module string
	at           Mention
	// identity tells the finding from the rule's others. It must hold no line, size or absolute path.
	identity     string
	message, fix string
	size         int
}

// found starts a finding that is known by its file and the name that is mentioned.
func (f *File) found(at Mention, message, fix string) finding {
	return finding{file: f.Path, module: f.Place.moduleID(), at: at, identity: f.Path + "\x00" + at.Name, message: message, fix: fix}
}

// Violations runs the rules on the given files and surfaces, and on the whole graph of modules.
func (t *Tree) Violations(files []*File, surfaces []Surface) []protocol.Violation {
	var all []protocol.Violation
	seen := map[string]bool{}
	add := func(rule *Rule, findings []finding) {
		for _, f := range findings {
			if v := f.violation(rule.ID); !seen[v.Fingerprint] && !t.policy.excuses(rule.ID, f.file) {
				seen[v.Fingerprint] = true
				all = append(all, v)
			}
		}
	}
	var importRules []*Rule
	for _, rule := range Rules() {
		switch {
		case rule.onImport != nil:
			importRules = append(importRules, &rule)
		case rule.onGraph != nil:
			add(&rule, rule.onGraph(t))
		case rule.onFile != nil:
			for _, f := range files {
				add(&rule, rule.onFile(t, f))
			}
		case rule.onSurface != nil:
			for _, s := range surfaces {
				add(&rule, rule.onSurface(t.policy, s))
			}
		}
	}
	for _, f := range files {
		if t.policy.wires(f) {
			continue
		}
		for imported, to := range t.ownedImports(f) {
			for _, rule := range importRules {
				add(rule, rule.onImport(t.policy, f, imported, to))
			}
		}
	}
	slices.SortFunc(all, func(a, b protocol.Violation) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
	return all
}

func (f finding) violation(rule string) protocol.Violation {
	sum := sha256.Sum256([]byte(rule + "\x00" + f.identity))
	return protocol.Violation{
		Rule: rule, File: f.file, Line: f.at.Line, Module: f.module, Message: plaintext.InertLine(f.message), Fix: plaintext.InertLine(f.fix),
		Fingerprint: hex.EncodeToString(sum[:8]), Source: plaintext.InertLine(f.at.Source), Size: f.size,
	}
}
