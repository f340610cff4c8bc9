package domain

import (
	"fmt"
	"path"
	"slices"
)

var _ = register(Rule{
	ID: "third-party-import",
	Help: "A module with a thirdParty list, or a layer with one under layerThirdParty, imports from outside the repository " +
		"only what the list names, and the standard library.",
	Remedy: "A library that spreads cannot be replaced. Use it from code that may, behind an interface, or add it to the list.",
	onFile: checkThirdParty,
})

func checkThirdParty(t *Tree, f *File) []finding {
	if !f.Place.Checked || t.policy.wires(f) {
		return nil
	}
	m := f.Place.Module
	allowed, limited := m.thirdParty(f.Place.Layer)
	if !limited {
		return nil
	}
	who := "module " + m.ID
	if _, own := m.LayerThirdParty[f.Place.Layer]; own {
		who = "layer " + f.Place.Layer + " of " + who
	}
	var findings []finding
	from := t.goMods.Of(f.Place.Dir)
	for _, imported := range f.Imports {
		if _, local := t.goMods.resolve(from, imported.Name); !local && !from.Standard(imported.Name) && !listed(allowed, imported.Name) {
			findings = append(findings, f.found(imported, fmt.Sprintf("%s imports %s, which is not on its list", who, imported.Name),
				fmt.Sprintf("its third-party imports are: %s; use the package from code that may, or ask the policy's owner to list it", listOrNone(allowed))))
		}
	}
	return findings
}

// thirdParty returns the list that binds a layer: its own, or else the module's.
func (m *Module) thirdParty(layer string) (allowed []string, limited bool) {
	if list, own := m.LayerThirdParty[layer]; own {
		return list, true
	}
	return m.ThirdParty, m.ThirdParty != nil
}

// listed reports whether a pattern matches the import path or one above it.
func listed(patterns []string, importPath string) bool {
	for name := importPath; name != "." && name != "/"; name = path.Dir(name) {
		if slices.Contains(patterns, name) || matchesAny(patterns, name) {
			return true
		}
	}
	return false
}
