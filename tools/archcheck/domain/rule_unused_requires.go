package domain

import (
	"fmt"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
)

var unusedRequires = register(Rule{
	ID: "unused-requires", Firm: true,
	Help:   "A module's requires names a module that none of its code imports. This is advice, and fails nothing.",
	Remedy: "A permission that is not needed invites a dependency that is not meant. Take it out of requires.",
})

func (t *Tree) advice() []protocol.Violation {
	used := map[*Module][]string{}
	for e := range t.edges {
		used[e.from] = append(used[e.from], e.to.ID)
		used[e.from.declaredBy] = append(used[e.from.declaredBy], e.to.ID)
	}
	var advice []protocol.Violation
	for i, m := range t.policy.Modules {
		for j, required := range m.Requires {
			if !slices.ContainsFunc(used[m], func(id string) bool { return names(required, id) }) {
				found := t.policy.found(fmt.Sprintf("modules[%d].requires[%d]", i, j), m.ID+"\x00"+required,
					fmt.Sprintf("module %s requires %s, but does not import it", m.ID, required), "take it out of requires")
				found.module = m.ID
				advice = append(advice, found.violation(unusedRequires.ID))
			}
		}
	}
	return advice
}
