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
	p.byRoot, p.byParent, p.siblings.made = map[string]*Module{}, map[string]*Module{}, map[sibling]*Module{}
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
	if err := p.validateGlobal(layers); err != nil {
		return err
	}
	return p.validateExceptions()
}

func (p *Policy) clean(at string, name *string) error {
	cleaned := path.Clean(strings.ReplaceAll(*name, `\`, "/"))
	if *name == "" || !fs.ValidPath(cleaned) {
		return p.fault(at, "path %q is not inside the repository; write it from the policy's folder, such as orders/contract", *name)
	}
	*name = cleaned
	return nil
}

func (p *Policy) cleanPatterns(at string, patterns []string) error {
	for i := range patterns {
		at := fmt.Sprintf("%s[%d]", at, i)
		if err := p.clean(at, &patterns[i]); err != nil {
			return err
		}
		if !doublestar.ValidatePattern(patterns[i]) {
			return p.fault(at, "%q is not a valid pattern; close its brackets", patterns[i])
		}
	}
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
		index, key := p.byRoot, m.Roots[i]
		if m.pattern() {
			index, key = p.byParent, path.Dir(key)
		}
		if strings.Contains(key, "*") || m.pattern() && (path.Base(m.Roots[i]) != "*" || strings.Count(m.ID, "*") > 1) {
			return p.fault(at, "to declare sibling modules, put one * in the id and end each root in /*, such as {id: \"*\", roots: [services/*]}")
		}
		if other := index[key]; other != nil {
			return p.fault(at, "root %q already belongs to module %q; list it once", m.Roots[i], other.ID)
		}
		index[key] = m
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
	for _, name := range slices.Sorted(maps.Keys(m.LayerThirdParty)) {
		if _, declared := m.Layers[name]; !declared {
			return p.fault(at+".layerThirdParty", "module %q has no layer %q; %s", m.ID, name, suggest(name, m.layerNames(), "declare it under layers"))
		}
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
		if !slices.ContainsFunc(ids, func(other string) bool { return names(id, other) || names(other, id) }) {
			return p.fault(fmt.Sprintf("%s.requires[%d]", at, i), "module %q requires %q, which is not declared; %s", m.ID, id, suggest(id, ids, "declare it or remove it"))
		}
	}
	for i := range m.PublicEntrypoints {
		at := fmt.Sprintf("%s.publicEntrypoints[%d]", at, i)
		if err := p.clean(at, &m.PublicEntrypoints[i]); err != nil {
			return err
		}
		if dir := m.PublicEntrypoints[i]; !m.declares(p.Place(dir).Module) || strings.Contains(dir, "*") != m.pattern() {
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
	if err := p.cleanPatterns("global.exclude", g.Exclude); err != nil {
		return err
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
	return []limit{{"maxFileLines", g.MaxFileLines}, {"maxContractLines", g.MaxContractLines}, {"maxPublicMethods", g.MaxPublicMethods}, {"tests.maxFileLines", g.testCap()}}
}
