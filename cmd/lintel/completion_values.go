package main

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	memory "github.com/lintel/lintel/modules/memory/contract"
	providers "github.com/lintel/lintel/modules/model/domain"
	plugins "github.com/lintel/lintel/modules/plugins/contract"
)

func threadIDs(archived bool) lister {
	return func(ctx context.Context, at site) ([]string, error) {
		page, err := at.store().List(ctx, protocol.ThreadListParams{Cwd: at.dir, Archived: archived})
		return each(page.Data, func(t protocol.Thread) string { return described(t.ID, cmp.Or(t.Name, t.Preview)) }), err
	}
}

func worktreeIDs(ctx context.Context, at site) ([]string, error) {
	all, err := at.worktrees().List(ctx, at.dir)
	return each(all, func(w protocol.Worktree) string { return described(w.ID, strings.Join(w.Files, " ")) }), err
}

func scheduleIDs(_ context.Context, at site) ([]string, error) {
	all, err := planner(at.home).List()
	return each(all, func(s protocol.Schedule) string { return described(s.ID, s.Prompt) }), err
}

func pluginNames(_ context.Context, at site) ([]string, error) {
	all, err := at.installed()
	return each(all, func(p plugins.Plugin) string { return described(p.Name, p.Description) }), err
}

func noteNames(_ context.Context, at site) ([]string, error) {
	all, err := at.notes(nil).Files()
	return each(all, func(f memory.File) string { return described(f.Name, "") }), err
}

func serverNames(_ context.Context, at site) ([]string, error) {
	found, err := at.outfit()
	return slices.Sorted(maps.Keys(found.set.McpServers)), err
}

func workflowNames(_ context.Context, at site) ([]string, error) {
	all, err := at.library().List()
	return each(all, func(w protocol.Workflow) string { return described(w.Name, w.Description) }), err
}

func workflowRunIDs(_ context.Context, at site) ([]string, error) {
	all, err := at.journals().List()
	return each(all, func(r protocol.WorkflowRun) string { return described(r.ID, r.Name+" "+string(r.Status)) }), err
}

func providerNames(_ context.Context, at site) ([]string, error) {
	found, err := at.outfit()
	names := slices.AppendSeq(each(providers.Presets(), func(p providers.Preset) string { return p.Name }), maps.Keys(found.set.Providers))
	slices.Sort(names)
	return slices.Compact(names), err
}

// modelNames are those of the settings and the catalogue. No server is asked.
func modelNames(_ context.Context, at site) (names []string, _ error) {
	found, err := at.outfit()
	if found.set.Model != "" {
		names = append(names, found.set.Model)
	}
	for name, provider := range found.set.Providers {
		for id := range provider.Models {
			names = append(names, name+"/"+id)
		}
	}
	for _, preset := range providers.Presets() {
		if preset.Family != "" {
			names = append(names, each(providers.Listed(preset.Family), func(id string) string { return preset.Name + "/" + id })...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}
