package domain

import (
	"fmt"
	"slices"
	"strings"
)

var cycle = register(Rule{
	ID:      "cycle",
	Help:    "Modules do not import each other in a circle. Each dependency that lies on one is a finding, with its shortest chain.",
	Remedy:  "Modules in a circle can be neither understood nor replaced alone. Turn one link into an interface, or move what they share to a new module. global.forbidCycles turns the rule off.",
	onGraph: checkCycles,
})

// checkCycles names a finding by its edge and not by its chain, so that removing an import never
// makes a new violation, and a further edge inside a known tangle always does.
func checkCycles(t *Tree) []finding {
	if !t.policy.Global.ForbidCycles {
		return nil
	}
	var findings []finding
	for e, chain := range t.circles() {
		if !t.policy.checks(e.from) {
			continue
		}
		first := firstFile(t.edges[e])
		found := first.found(t.edges[e][first], "modules import each other in a circle: "+strings.Join(chain, " -> "),
			fmt.Sprintf("cut one link: for this one, declare what %s needs from %s as an interface in %[1]s, or move what they share to a module of its own", e.from.ID, e.to.ID))
		found.identity = e.from.ID + "\x00" + e.to.ID
		findings = append(findings, found)
	}
	return findings
}

// circles gives each edge that lies on a circle the shortest chain of module IDs through it.
func (t *Tree) circles() map[edge][]string {
	importers := map[*Module][]*Module{}
	for e := range t.edges {
		importers[e.to] = append(importers[e.to], e.from)
	}
	for _, list := range importers {
		slices.SortFunc(list, byID)
	}
	chains := map[edge][]string{}
	for from := range importers {
		next := routesTo(from, importers)
		for to := range next {
			if e := (edge{from, to}); t.edges[e] != nil {
				chains[e] = []string{from.ID}
				for m := to; m != nil; m = next[m] {
					chains[e] = append(chains[e], m.ID)
				}
			}
		}
	}
	return chains
}

func firstFile(sites map[*File]Mention) (first *File) {
	for f := range sites {
		if first == nil || f.Path < first.Path {
			first = f
		}
	}
	return first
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
