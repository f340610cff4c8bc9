package domain

import (
	"fmt"
	"maps"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
)

var loosenedRules = register(Rule{
	ID: "loosened", Firm: true,
	Help:   "With --base REF, the policy and the baseline allow no more than they did where this work left REF.",
	Remedy: "A change could otherwise pass by rewriting its own rules. Take the change back. If it is meant, whoever owns the policy lets that one change be checked without --base, such as by a label on the pull request.",
})

// LoosenedFrom compares the rules with those of their two files that past has. It finds nothing where the policy is new.
func LoosenedFrom(past archcheck.Overlay, policy *Policy, baseline Baseline) []protocol.Violation {
	var found []protocol.Violation
	if text, changed := past[archcheck.PolicyFile]; changed {
		if text == nil {
			return nil
		}
		lines := []string{"the earlier policy does not parse, so this one may allow more"}
		if old, err := ParsePolicy(text); err == nil {
			lines = old.Loosened(policy)
		}
		found = loosenings(archcheck.PolicyFile, lines)
	}
	if text, changed := past[archcheck.BaselineFile]; changed {
		old, _ := ParseBaseline(text) // one that does not parse accepted nothing
		found = append(found, loosenings(archcheck.BaselineFile, old.Loosened(baseline))...)
	}
	return found
}

// loosenings turns what Loosened has said of one of the two files into findings.
func loosenings(file string, lines []string) []protocol.Violation {
	var violations []protocol.Violation
	for _, line := range lines {
		found := finding{file: file, at: Mention{Line: 1}, identity: line, message: line, fix: "take this change back; if it is meant, the policy's owner accepts it by checking without --base"}
		violations = append(violations, found.violation(loosenedRules.ID))
	}
	return violations
}

type notes []string

func (n *notes) when(loosened bool, format string, args ...any) {
	if loosened {
		*n = append(*n, plaintext.InertLine(fmt.Sprintf(format, args...)))
	}
}

// each notes every item of list that other lacks.
func (n *notes) each(list, other []string, subject, format string) {
	for _, item := range list {
		n.when(!slices.Contains(other, item), format, subject, item)
	}
}

// Loosened says in what next allows more than p. A change that moves files between modules or layers
// counts, since it can hide a violation.
func (p *Policy) Loosened(next *Policy) []string {
	var n notes
	was, now := p.Global, next.Global
	for i, old := range was.limits() {
		value := now.limits()[i].value
		if old.key == "tests.maxFileLines" && was.Tests.MaxFileLines == nil && now.Tests.MaxFileLines == nil {
			continue // it only follows maxFileLines
		}
		n.when(value > old.value && value == NoCap, "%s is no longer capped (was %d)", old.key, old.value)
		n.when(value > old.value && value != NoCap, "%s rises from %d to %d", old.key, old.value, value)
	}
	n.when(was.ForbidCycles && !now.ForbidCycles, "forbidCycles is turned off")
	n.when(was.ForbidDeepImports && !now.ForbidDeepImports, "forbidDeepImports is turned off")
	n.when(was.ForbidContractLeaks && !now.ForbidContractLeaks, "forbidContractLeaks is turned off")
	n.when(!was.Tests.CompositionRoot && now.Tests.CompositionRoot, "tests may now import anything")
	n.each(was.DomainIO.Forbid, now.DomainIO.Forbid, "domainIO", "%s no longer forbids %s")
	n.each(now.DomainIO.Allow, was.DomainIO.Allow, "domainIO", "%s allows %s")
	for _, e := range next.Exceptions {
		for _, name := range e.Paths {
			n.when(!slices.ContainsFunc(p.Exceptions, func(old Exception) bool {
				return old.Rule == e.Rule && old.Expires >= e.Expires && slices.Contains(old.Paths, name)
			}), "%s is excepted from %s until %s", name, e.Rule, e.Expires)
		}
	}
	n.when(!was.ManagedOnly && now.ManagedOnly, "managedOnly is turned on")
	n.each(now.Exclude, was.Exclude, "exclude", "%s gains %s")
	n.each(was.DomainIO.Layers, now.DomainIO.Layers, "domainIO", "%s no longer covers layer %s")
	for _, m := range next.Modules {
		n.when(p.module(m.ID) == nil, "module %s is added", m.ID)
	}
	for _, old := range p.Modules {
		m, name := next.module(old.ID), "module "+old.ID
		if m == nil {
			n.when(true, "%s is removed", name)
			continue
		}
		n.when(old.Managed && !m.Managed, "%s is no longer managed", name)
		n.when(!old.CompositionRoot && m.CompositionRoot, "%s becomes a composition root", name)
		n.each(m.Requires, old.Requires, name, "%s may now import %s")
		n.each(m.Roots, old.Roots, name, "%s gains the root %s")
		n.each(old.Roots, m.Roots, name, "%s loses the root %s")
		if len(old.PublicEntrypoints) > 0 {
			n.when(len(m.PublicEntrypoints) == 0, "%s becomes wholly public", name)
			n.each(m.PublicEntrypoints, old.PublicEntrypoints, name, "%s makes %s public")
		}
		n.thirdParty(name, old, m, "")
		for _, layer := range old.layerNames() {
			if _, own := old.LayerThirdParty[layer]; own || m.LayerThirdParty[layer] != nil {
				n.thirdParty("layer "+layer+" of "+name, old, m, layer)
			}
		}
		if len(old.Layers) > 0 {
			n.when(!maps.Equal(old.Layers, m.Layers), "%s changes its layers", name)
			n.when(!slices.Equal(old.LayerOrder, m.LayerOrder), "%s changes its layerOrder", name)
		}
	}
	return n
}

func (n *notes) thirdParty(subject string, old, next *Module, layer string) {
	if was, limited := old.thirdParty(layer); limited {
		now, still := next.thirdParty(layer)
		n.when(!still, "%s may now import any third party", subject)
		n.each(now, was, subject, "%s may now import %s")
	}
}

// Loosened says which entries next adds and which ceilings it raises.
func (b Baseline) Loosened(next Baseline) []string {
	var n notes
	for _, entry := range next.sorted() {
		old, known := b[entry.Fingerprint]
		n.when(!known, "the baseline accepts %s in %s", entry.Rule, entry.File)
		n.when(known && entry.Size > old.Size, "the baseline raises the ceiling of %s in %s from %d to %d", old.Rule, old.File, old.Size, entry.Size)
	}
	return n
}
