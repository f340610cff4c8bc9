package domain

import (
	"maps"
	"slices"
)

// Blank is a policy that covers every file and says nothing of any.
func Blank() *Policy { return &Policy{Version: 1, Global: defaults()} }

// Infer draws up a policy that declares the modules, entrypoints and dependencies that the code has.
// Its cap on public methods is only a floor: see Policy.CapMethods.
func (t *Tree) Infer() (*Policy, error) {
	if len(t.files) == 0 || len(t.goMods) == 0 {
		return nil, refusal("there is no Go module with Go files here; run this at the root of a Go repository")
	}
	p := Blank()
	roots := t.untangle(foldersOf(t.Files()).partition(len(t.files)))
	for i, id := range moduleIDs(roots) {
		m := &Module{ID: id, Roots: []string{roots[i].dir}, Managed: true}
		if roots[i].dir != "." {
			m.LayerOrder, m.Layers = roots[i].layers(), map[string]string{}
		}
		for _, name := range m.LayerOrder {
			m.Layers[name] = name
		}
		p.Modules = append(p.Modules, m)
	}
	if err := p.validate(); err != nil {
		return nil, err
	}
	// Tests are let off only where they would tie modules into circles that the product does not have.
	strict := t.under(p)
	p.Global.Tests.CompositionRoot = true
	tree := t.under(p)
	if len(strict.circles()) == len(tree.circles()) {
		p.Global.Tests.CompositionRoot, tree = false, strict
	}
	tree.declareEdges()
	tree.declareEntrypoints()

	var lengths []int
	for _, f := range t.files {
		if !f.Generated {
			lengths = append(lengths, f.Lines)
		}
	}
	p.Global.MaxFileLines, p.Global.MaxPublicMethods = capFor(lengths, 400, 100), 12
	return p, nil
}

// under returns the same files as another policy places them.
func (t *Tree) under(p *Policy) *Tree {
	files := t.Files()
	for i, f := range files {
		placed := *f
		placed.Place = p.Place(f.Place.Dir)
		files[i] = &placed
	}
	return NewTree(p, t.goMods, files)
}

func (t *Tree) declareEdges() {
	imported := map[*Module]bool{}
	for e := range t.edges {
		imported[e.to] = true
		e.from.Requires = append(e.from.Requires, e.to.ID)
	}
	for _, m := range t.policy.Modules {
		slices.Sort(m.Requires)
		if wires(m.Roots[0]) && !imported[m] {
			m.CompositionRoot, m.Requires = true, nil
		}
	}
}

// declareEntrypoints makes public the packages that other modules import, where that hides any.
func (t *Tree) declareEntrypoints() {
	packages, used := map[string]*Module{}, map[string]bool{}
	for _, f := range t.files {
		if !f.Test() {
			packages[f.Place.Dir] = f.Place.Module
		}
		for _, to := range t.ownedImports(f) {
			if to.Module != f.Place.Module && !f.Place.Module.CompositionRoot && !t.policy.wires(f) {
				used[to.Dir] = true
			}
		}
	}
	hides := map[*Module]bool{}
	for _, dir := range slices.Sorted(maps.Keys(packages)) {
		if m := packages[dir]; used[dir] || dir == m.Roots[0]+"/contract" {
			m.PublicEntrypoints = append(m.PublicEntrypoints, dir)
		} else {
			hides[m] = true
		}
	}
	for _, m := range t.policy.Modules {
		if !hides[m] {
			m.PublicEntrypoints = nil
		}
	}
}

// CapMethods fits the cap on public methods to the surfaces, or turns it off if one cannot be counted here.
func (p *Policy) CapMethods(surfaces []Surface) {
	var counts []int
	for _, s := range surfaces {
		if counts = append(counts, len(s.Members)); s.Unchecked != "" {
			p.Global.MaxPublicMethods = NoCap
			return
		}
	}
	p.Global.MaxPublicMethods = capFor(counts, p.Global.MaxPublicMethods, 10)
}

// capFor returns a round number that nine in ten of the sizes keep to, and at least floor.
func capFor(sizes []int, floor, step int) int {
	slices.Sort(sizes)
	if len(sizes) == 0 {
		return floor
	}
	size := sizes[(len(sizes)-1)*9/10]
	if size <= floor {
		return floor
	}
	return (size + step - 1) / step * step
}
