package domain

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// validate cleans the policy's paths, indexes its roots and refuses whatever contradicts itself.
func (p *Policy) validate() error {
	if p.Version != 1 {
		return p.fault("version", "the version is missing or unknown; begin the file with \"version: 1\"")
	}
	if len(p.Modules) == 0 {
		return p.fault("modules", "no module is declared; add one under modules, such as \"- {id: orders, roots: [orders], managed: true}\"")
	}
	p.byRoot = map[string]*Module{}
	var ids, layers []string
	for i, m := range p.Modules {
		at := fmt.Sprintf("modules[%d]", i)
		if m == nil || m.ID == "" {
			return p.fault(at, "a module has no id; give it one")
		}
		if slices.Contains(ids, m.ID) {
			return p.fault(at+".id", "module %q is declared twice; merge the two or rename one", m.ID)
		}
		ids = append(ids, m.ID)
		layers = slices.AppendSeq(layers, maps.Keys(m.Layers))
		if err := p.claimRoots(at, m); err != nil {
			return err
		}
		if err := p.validateLayers(at, m); err != nil {
			return err
		}
	}
	for i, m := range p.Modules {
		if err := p.validateEdges(fmt.Sprintf("modules[%d]", i), m, ids); err != nil {
			return err
		}
	}
	return p.validateGlobal(layers)
}

func (p *Policy) clean(at string, name *string) error {
	cleaned := path.Clean(strings.ReplaceAll(*name, `\`, "/"))
	if *name == "" || !fs.ValidPath(cleaned) {
		return p.fault(at, "path %q is not inside the repository; write it from the policy's folder, such as orders/contract", *name)
	}
	*name = cleaned
	return nil
}

func (p *Policy) claimRoots(at string, m *Module) error {
	if len(m.Roots) == 0 {
		return p.fault(at, "module %q has no roots; list its folders, such as \"roots: [%s]\"", m.ID, m.ID)
	}
	for i := range m.Roots {
		at := fmt.Sprintf("%s.roots[%d]", at, i)
		if err := p.clean(at, &m.Roots[i]); err != nil {
			return err
		}
		if other := p.byRoot[m.Roots[i]]; other != nil {
			return p.fault(at, "root %q already belongs to module %q; list it once", m.Roots[i], other.ID)
		}
		p.byRoot[m.Roots[i]] = m
	}
	return nil
}

func (p *Policy) validateLayers(at string, m *Module) error {
	for i, name := range m.LayerOrder {
		if slices.Index(m.LayerOrder, name) < i {
			return p.fault(at+".layerOrder", "layer %q is in layerOrder twice; list it once", name)
		}
	}
	if len(m.Layers) == 0 && len(m.LayerOrder) > 0 {
		return p.fault(at+".layerOrder", "module %q orders layers but declares none; add \"layers: {%[2]s: %[2]s}\" and so on", m.ID, m.LayerOrder[0])
	}
	names := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(m.Layers)) {
		folder := m.Layers[name]
		if err := p.clean(at+".layers", &folder); err != nil {
			return err
		}
		if other, taken := names[folder]; taken {
			return p.fault(at+".layers", "layers %q and %q share the folder %q; give each its own", other, name, folder)
		}
		names[folder], m.Layers[name] = name, folder
		if !slices.Contains(m.LayerOrder, name) && len(m.Layers)+len(m.LayerOrder) > 1 {
			return p.fault(at+".layerOrder", "layerOrder of module %q lacks the layer %q; list every layer there, lowest first", m.ID, name)
		}
	}
	return nil
}

func (p *Policy) validateEdges(at string, m *Module, ids []string) error {
	for i, id := range m.Requires {
		if !slices.Contains(ids, id) {
			return p.fault(fmt.Sprintf("%s.requires[%d]", at, i), "module %q requires %q, which is not declared; %s", m.ID, id, suggest(id, ids, "declare it or remove it"))
		}
	}
	for i := range m.PublicEntrypoints {
		at := fmt.Sprintf("%s.publicEntrypoints[%d]", at, i)
		if err := p.clean(at, &m.PublicEntrypoints[i]); err != nil {
			return err
		}
		if dir := m.PublicEntrypoints[i]; p.Place(dir).Module != m {
			return p.fault(at, "entrypoint %q is not in module %q; write it from the policy's folder, such as %s", dir, m.ID, path.Join(m.Roots[0], path.Base(dir)))
		}
	}
	return nil
}

func (p *Policy) validateGlobal(layers []string) error {
	g := &p.Global
	for _, limit := range g.limits() {
		if limit.value < 1 {
			return p.fault("global."+limit.key, "%s is %d; write a number above 0, or leave the key out to turn the cap off", limit.key, limit.value)
		}
	}
	for i := range g.Exclude {
		at := fmt.Sprintf("global.exclude[%d]", i)
		if err := p.clean(at, &g.Exclude[i]); err != nil {
			return err
		}
		if !doublestar.ValidatePattern(g.Exclude[i]) {
			return p.fault(at, "%q is not a valid pattern; close its brackets", g.Exclude[i])
		}
	}
	for i, name := range g.DomainIO.Layers {
		if !slices.Contains(layers, name) {
			return p.fault(fmt.Sprintf("global.domainIO.layers[%d]", i), "no module has a layer %q; %s", name, suggest(name, layers, "declare it under a module's layers or remove it"))
		}
	}
	if g.DomainIO.Layers == nil {
		g.DomainIO.Layers = []string{"domain"}
	}
	return nil
}

type limit struct {
	key   string
	value int
}

func (g Global) limits() []limit {
	return []limit{{"maxFileLines", g.MaxFileLines}, {"maxContractLines", g.MaxContractLines}, {"maxPublicMethods", g.MaxPublicMethods}}
}

// Fit refuses a policy that does not describe the tree, since its rules would pass without meeting any code.
func (t *Tree) Fit() error {
	p := t.policy
	if len(t.files) == 0 {
		return p.fault("modules", "there is no Go file to check; put the policy at the root of the repository, and look at global.exclude")
	}
	if len(t.goMods) == 0 {
		return p.fault("modules", "there is no go.mod, so imports cannot be traced to folders; run \"go mod init\"")
	}
	for _, dir := range slices.Sorted(maps.Keys(t.goMods)) {
		if err := t.goMods[dir].fault; err != nil {
			return err
		}
	}
	packages, folders := map[string]bool{}, map[string]bool{}
	for _, f := range t.files {
		packages[f.Place.Dir] = true
		for dir := f.Place.Dir; !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	for i, m := range p.Modules {
		for j, root := range m.Roots {
			if !folders[root] {
				advice := suggest(root, slices.Collect(maps.Keys(folders)), "name a folder from the policy's own, or remove the root")
				return p.fault(fmt.Sprintf("modules[%d].roots[%d]", i, j), "root %q of module %q matches no Go file; %s", root, m.ID, advice)
			}
		}
		for j, dir := range m.PublicEntrypoints {
			if !packages[dir] {
				advice := suggest(dir, slices.Collect(maps.Keys(packages)), "name a folder that holds Go files")
				return p.fault(fmt.Sprintf("modules[%d].publicEntrypoints[%d]", i, j), "entrypoint %q of module %q is not a Go package; %s", dir, m.ID, advice)
			}
		}
	}
	return nil
}
