package domain

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// Traceable refuses a tree in which imports cannot be followed to folders and modules.
func (t *Tree) Traceable() error {
	if len(t.goMods) == 0 && len(t.files) > 0 {
		return t.policy.fault("modules", "there is no go.mod, so imports cannot be traced to folders; run \"go mod init\"")
	}
	for _, dir := range slices.Sorted(maps.Keys(t.goMods)) {
		if err := t.goMods[dir].fault; err != nil {
			return err
		}
	}
	seen := map[string]*Module{}
	for _, m := range t.Modules() {
		if twin := seen[m.ID]; twin != nil {
			return t.policy.fault("modules", "%s and %s both have the id %q; give the pattern's id a prefix, such as \"svc-*\"", twin.Roots[0], m.Roots[0], m.ID)
		}
		seen[m.ID] = m
	}
	return nil
}

// Misfit says where the policy names code that is not there, so that its rules would pass without meeting any.
func (t *Tree) Misfit() error {
	p := t.policy
	if len(t.files) == 0 {
		return p.fault("modules", "there is no Go file to check; put the policy at the root of the repository, and look at global.exclude")
	}
	packages, folders := map[string]bool{}, map[string]bool{}
	for _, f := range t.files {
		packages[f.Place.Dir] = true
		for dir := f.Place.Dir; !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	ids := map[string]bool{}
	for _, m := range t.Modules() {
		ids[m.ID] = true
	}
	for i, m := range p.Modules {
		for _, list := range []struct {
			key, kind, fault, advice string
			named                    []string
			present                  map[string]bool
		}{
			{"roots", "root", "matches no Go file", "name a folder from the policy's own, or remove the root", m.Roots, folders},
			{"publicEntrypoints", "entrypoint", "is not a Go package", "name a folder that holds Go files", m.PublicEntrypoints, packages},
			{"requires", "requirement", "matches no module", "declare it or remove it", m.Requires, ids},
		} {
			for j, name := range list.named {
				if list.present[name] {
					continue
				}
				present := slices.Collect(maps.Keys(list.present))
				if !strings.Contains(name, "*") || !slices.ContainsFunc(present, func(other string) bool { return names(name, other) }) {
					return p.fault(fmt.Sprintf("modules[%d].%s[%d]", i, list.key, j), "%s %q of module %q %s; %s",
						list.kind, name, m.ID, list.fault, suggest(name, present, list.advice))
				}
			}
		}
	}
	return nil
}
