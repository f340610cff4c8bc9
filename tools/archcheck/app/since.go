package app

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
	"github.com/lintel/lintel/tools/archcheck/domain"
)

// Since sees both states of the code through today's policy, so that what it reports is the code's doing.
func (c *checker) Since(ctx context.Context, ref string) (change protocol.ArchitectureChange, err error) {
	report, surfaces, err := c.check(ctx, true)
	if err != nil {
		return change, err
	}
	past, err := c.disk.Past(ctx, ref, func(name string) bool {
		return name == archcheck.PolicyFile || name == archcheck.BaselineFile || c.tree.Covers(name)
	})
	if err != nil {
		return change, err
	}
	change = protocol.ArchitectureChange{Files: slices.Sorted(maps.Keys(past)), Unchecked: report.Unchecked, Loosened: domain.LoosenedFrom(past, c.policy, c.baseline)}

	past = c.covered(past)
	old := c.tree.WithGoMods(goModsOf(past))
	for name, content := range past {
		if path.Base(name) != "go.mod" {
			old.Put(name, c.parseFile(name, content))
		}
	}
	oldSurfaces, err := c.disk.Measure(ctx, old.Contracts(old.Files(), true), past)
	if err != nil {
		return change, err
	}
	change.Violations = archcheck.Worse(old.Violations(old.Files(), oldSurfaces), report.Violations)
	was, now := old.Edges(), c.tree.Edges()
	ends := func(e protocol.ModuleEdge) string { return e.From + "\x00" + e.To }
	change.AddedEdges, change.RemovedEdges = without(now, was, ends), without(was, now, ends)
	change.Contracts = c.contractChanges(slices.Sorted(maps.Keys(past)), oldSurfaces, surfaces)
	return change, nil
}

func (c *checker) contractChanges(files []string, before, after []domain.Surface) []protocol.ContractChange {
	members := func(surfaces []domain.Surface, module string) (names []string) {
		if i := slices.IndexFunc(surfaces, func(s domain.Surface) bool { return s.Module == module }); i >= 0 {
			for _, member := range surfaces[i].Members {
				names = append(names, member.Name)
			}
		}
		return names
	}
	edited := map[*domain.Module][]string{}
	for _, name := range files {
		if f := (domain.File{Path: name, Place: c.policy.Place(path.Dir(name))}); f.Place.Contract && !f.Test() && path.Ext(name) == ".go" {
			edited[f.Place.Module] = append(edited[f.Place.Module], name)
		}
	}
	var changes []protocol.ContractChange
	for _, m := range c.tree.Modules() {
		was, now, same := members(before, m.ID), members(after, m.ID), func(name string) string { return name }
		change := protocol.ContractChange{Module: m.ID, Files: edited[m], Added: without(now, was, same), Removed: without(was, now, same)}
		if len(change.Files)+len(change.Added)+len(change.Removed) > 0 {
			changes = append(changes, change)
		}
	}
	return changes
}

// without returns the items of list whose keys other lacks.
func without[T any](list, other []T, key func(T) string) (rest []T) {
	known := map[string]bool{}
	for _, item := range other {
		known[key(item)] = true
	}
	for _, item := range list {
		if !known[key(item)] {
			rest = append(rest, item)
		}
	}
	return rest
}
