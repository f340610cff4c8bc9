package domain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

var cycle = Rule{
	ID:      "cycle",
	Help:    "Modules do not import each other in a circle. Each dependency that lies on one is a finding, with its shortest chain.",
	onGraph: checkCycles,
}

// checkCycles names a finding by its edge and not by its chain, so that removing an import never
// makes a new violation, and a further edge inside a known tangle always does.
func checkCycles(t *Tree) []finding {
	if !t.policy.Global.ForbidCycles {
		return nil
	}
	importers := map[*Module][]*Module{}
	for e := range t.edges {
		importers[e.to] = append(importers[e.to], e.from)
	}
	for _, list := range importers {
		slices.SortFunc(list, func(a, b *Module) int { return cmp.Compare(a.ID, b.ID) })
	}
	var findings []finding
	for _, from := range t.policy.Modules {
		if !t.policy.checks(from) {
			continue
		}
		next := routesTo(from, importers)
		for to := range next {
			sites := t.edges[edge{from, to}]
			if sites == nil {
				continue
			}
			chain := []string{from.ID}
			for m := to; m != nil; m = next[m] {
				chain = append(chain, m.ID)
			}
			var first *File
			for f := range sites {
				if first == nil || f.Path < first.Path {
					first = f
				}
			}
			found := first.found(sites[first], "modules import each other in a circle: "+strings.Join(chain, " -> "),
				fmt.Sprintf("cut one link: for this one, declare what %s needs from %s as an interface in %[1]s, or move what they share to a module of its own", from.ID, to.ID))
			found.identity = from.ID + "\x00" + to.ID
			findings = append(findings, found)
		}
	}
	return findings
}

// routesTo maps each module that reaches goal to its next step on a shortest way there.
func routesTo(goal *Module, importers map[*Module][]*Module) map[*Module]*Module {
	next := map[*Module]*Module{goal: nil}
	for queue := []*Module{goal}; len(queue) > 0; queue = queue[1:] {
		for _, m := range importers[queue[0]] {
			if _, seen := next[m]; !seen {
				next[m] = queue[0]
				queue = append(queue, m)
			}
		}
	}
	return next
}
