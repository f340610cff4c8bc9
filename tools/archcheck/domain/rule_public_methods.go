package domain

import (
	"fmt"
	"strings"

	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
)

var maxPublicMethods = register(Rule{
	ID: "max-public-methods",
	Help: "A module's entrypoints offer at most global.maxPublicMethods interface methods (embedding expanded), " +
		"exported functions, exported methods and exported function-typed fields in all.",
	Remedy:    "Each public method binds the module for good. Merge or unexport some. Error, Unwrap, Is, As, String, Marshal* and Unmarshal* are free on concrete types.",
	onSurface: checkPublicMethods,
})

// Surface is what a module's contract offers to call.
type Surface struct {
	Module  string
	Members []Member
	Leaks   []Leak
	// Doubts counts the fields that may be functions, and Open says that any number of members may be
	// missing, because a package was not read.
	Doubts int
	Open   bool
	// Partial says that an error in the code may hide some members.
	Partial bool
	// Unchecked says why the contract could not be measured far enough. Members is a lower bound then.
	Unchecked string `json:",omitempty"`
}

// Member is a function, method or function-typed field, with the place where the contract declares or embeds it.
type Member struct {
	Name   string
	File   string
	Line   int
	Source string `json:",omitempty"`
}

// Excuse says, for a report, that the surface's rule did not run.
func (s Surface) Excuse() string {
	return plaintext.InertLine(fmt.Sprintf("%s could not run on module %s: %s", maxPublicMethods.ID, s.Module, s.Unchecked))
}

func checkPublicMethods(p *Policy, s Surface) []finding {
	limit := p.Global.MaxPublicMethods
	if len(s.Members) <= limit {
		return nil
	}
	const shown = 30
	var names []string
	for _, m := range s.Members[:min(shown, len(s.Members))] {
		names = append(names, m.Name)
	}
	if len(s.Members) > shown {
		names = append(names, "...")
	}
	over := s.Members[limit]
	count := fmt.Sprint(len(s.Members))
	if s.Unchecked != "" {
		count = "at least " + count
	}
	return []finding{{
		file: over.File, module: s.Module, at: Mention{Line: over.Line, Source: over.Source}, identity: s.Module, size: len(s.Members),
		message: fmt.Sprintf("module %s has %s public methods; the cap is %d", s.Module, count, limit),
		fix:     "merge, unexport or move out of the contract some of " + strings.Join(names, ", "),
	}}
}
