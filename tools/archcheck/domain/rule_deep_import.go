package domain

import (
	"fmt"
	"strings"
)

var _ = register(Rule{
	ID:       "deep-import",
	Help:     "Code outside a module, managed or not, imports only its entrypoints. A composition root may import its insides.",
	Remedy:   "What others import cannot change freely. Import the entrypoint, or add the package to publicEntrypoints. global.forbidDeepImports turns the rule off.",
	onImport: checkDeepImport,
})

func checkDeepImport(p *Policy, f *File, imported Mention, to *Place) []finding {
	from := f.Place.Module
	if !p.Global.ForbidDeepImports || !to.Checked || to.Public() || from == to.Module || from != nil && from.CompositionRoot {
		return nil
	}
	return []finding{f.found(imported,
		fmt.Sprintf("%s is private to module %s", to.Dir, to.Module.ID),
		fmt.Sprintf("import %s instead; if what you need is not there, declare it there and have the caller pass the implementation in", strings.Join(to.Module.PublicEntrypoints, " or ")))}
}
