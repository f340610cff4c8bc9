package domain

import "fmt"

var _ = register(Rule{
	ID:     "unowned-file",
	Help:   "Unless global.managedOnly is true, every Go file lies under the root of a module.",
	Remedy: "No rule binds a file without a module. Move it under a root, or add its folder to a module or to global.exclude.",
	onFile: checkUnownedFile,
})

func checkUnownedFile(t *Tree, f *File) []finding {
	if t.policy.Global.ManagedOnly || f.Place.Module != nil {
		return nil
	}
	return []finding{f.found(Mention{Line: 1}, "no module owns this file",
		fmt.Sprintf("move it under the root of a module, or ask the policy's owner to add %q to a module's roots", f.Place.Dir))}
}
