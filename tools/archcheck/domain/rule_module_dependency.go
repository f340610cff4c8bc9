package domain

import (
	"fmt"
	"strings"
)

var _ = register(Rule{
	ID:       "module-dependency",
	Help:     "A module imports only the modules that it requires. A composition root may import any.",
	Remedy:   "A dependency that nobody decided on makes two modules change together. Pass in what is needed, or add the module to requires.",
	onImport: checkModuleDependency,
})

func checkModuleDependency(_ *Policy, f *File, imported Mention, to *Place) []finding {
	from := f.Place.Module
	if !f.Place.Checked || from.mayImport(to.Module) {
		return nil
	}
	allowed := "no other module"
	if len(from.Requires) > 0 {
		allowed = "only " + strings.Join(from.Requires, ", ")
	}
	return []finding{f.found(imported,
		fmt.Sprintf("module %s imports %s, but does not require module %s", from.ID, to.Dir, to.Module.ID),
		fmt.Sprintf("%s may import %s: declare what it needs as an interface or function type and have the caller pass it in, or ask the policy's owner to add %s to its requires", from.ID, allowed, to.Module.ID))}
}
