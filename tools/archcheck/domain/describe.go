package domain

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
)

// Describe sums up the tree, its surfaces and their report by module.
func (t *Tree) Describe(surfaces []Surface, report archcheck.Report) protocol.Architecture {
	a := protocol.Architecture{
		Edges: t.Edges(), Violations: report.Violations, Baselined: report.Baselined, Stale: report.Stale, Notes: report.Unchecked,
	}
	if report.Misfit != nil {
		a.Notes = append(a.Notes, report.Misfit.Error())
	}
	modules := t.Modules()
	a.Modules = make([]protocol.ArchitectureModule, len(modules))
	byID := map[string]*protocol.ArchitectureModule{"": {}}
	for i, m := range modules {
		a.Modules[i] = protocol.ArchitectureModule{
			ID: m.ID, Owner: m.Owner, Roots: m.Roots, Requires: m.Requires, Entrypoints: m.PublicEntrypoints,
			Layers: m.layerNames(), CompositionRoot: m.CompositionRoot,
		}
		byID[m.ID] = &a.Modules[i]
	}
	for _, name := range slices.Sorted(maps.Keys(t.files)) {
		f := t.files[name]
		m := byID[f.Place.moduleID()]
		m.Files++
		m.Lines += f.Lines
		for _, room := range t.policy.headroom(f) {
			noteHeadroom(m, room)
		}
	}
	for _, s := range surfaces {
		if s.Doubts == 0 && !s.Open {
			noteHeadroom(byID[s.Module], protocol.Headroom{Rule: maxPublicMethods.ID, Size: len(s.Members), Cap: t.policy.Global.MaxPublicMethods})
		}
	}
	for _, v := range report.Violations {
		byID[v.Module].Violations++
	}
	for _, v := range report.Baselined {
		byID[v.Module].Baselined++
	}
	return a
}

// noteHeadroom keeps the least room under each rule.
func noteHeadroom(m *protocol.ArchitectureModule, room protocol.Headroom) {
	i, known := slices.BinarySearchFunc(m.Headroom, room.Rule, func(h protocol.Headroom, rule string) int { return cmp.Compare(h.Rule, rule) })
	switch {
	case room.Cap == NoCap:
	case !known:
		m.Headroom = slices.Insert(m.Headroom, i, room)
	case room.Cap-room.Size < m.Headroom[i].Cap-m.Headroom[i].Size:
		m.Headroom[i] = room
	}
}

func (p *Policy) headroom(f *File) []protocol.Headroom {
	if !f.Place.Checked || f.Generated {
		return nil
	}
	return []protocol.Headroom{
		{Rule: maxFileLines.ID, Size: f.Lines, Cap: p.fileCap(f), File: f.Path},
		{Rule: maxContractLines.ID, Size: f.Lines, Cap: p.contractCap(f), File: f.Path},
	}
}

// Edges lists the real dependencies between modules, in order.
func (t *Tree) Edges() []protocol.ModuleEdge {
	edges, circles := []protocol.ModuleEdge{}, t.circles()
	for e, sites := range t.edges {
		first := firstFile(sites)
		edges = append(edges, protocol.ModuleEdge{
			From: e.from.ID, To: e.to.ID, Files: len(sites), File: first.Path, Line: sites[first].Line,
			Allowed: !t.policy.checks(e.from) || e.from.mayImport(e.to), Cyclic: circles[e] != nil,
		})
	}
	slices.SortFunc(edges, func(a, b protocol.ModuleEdge) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
	})
	return edges
}
