package main

import (
	"cmp"
	"context"

	"github.com/lintel/lintel/contracts/protocol"
	scripts "github.com/lintel/lintel/modules/script/adapters"
	scripting "github.com/lintel/lintel/modules/script/app"
	script "github.com/lintel/lintel/modules/script/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// withScripts fits code mode and, but for a subagent, workflows.
func withScripts(a *assembly) error {
	ground := scripting.Ground{Run: scripts.NewInterpreter(a.sandbox).Run, Host: a.host, Current: a.current}
	cells, settle := scripting.NewCodeMode(ground), a.kit.Settle
	a.kit.Settle = func(ctx context.Context, turn tools.Turn) protocol.ArchitectureCheck {
		cells.EndTurn(turn)
		return settle(ctx, turn)
	}
	a.parts.Tools = append(a.parts.Tools, cells.Tools(a.kit.Model.Info())...)
	if a.parent == nil {
		a.parts.Sources = append(a.parts.Sources, a.workflows(ground.Run).Source(ground, a.crew.Run))
	}
	return nil
}

func (s site) workflows(run script.Run) scripting.Workflows {
	return scripting.Workflows{Cwd: s.journals().Cwd, Library: s.library(), Journals: s.journals(), Run: run}
}

// journals keeps the runs of a worktree with its origin's, since they outlast it.
func (s site) journals() scripts.Journals {
	return scripts.Journals{Home: s.home, Cwd: cmp.Or(s.origin, s.dir)}
}

func (s site) library() scripts.Library {
	return scripts.Library{Home: s.home, Project: func() (map[string][]byte, bool, error) {
		project, err := s.loader.Project()
		return project.Files, project.Trusted, err
	}}
}

func (o *options) workflowHandlers(connect func() protocol.Client) []protocol.Handler {
	return []protocol.Handler{
		listed(o, protocol.WorkflowList, func(_ context.Context, at site) ([]protocol.Workflow, error) { return at.library().List() }),
		listed(o, protocol.WorkflowRunList, func(_ context.Context, at site) ([]protocol.WorkflowRun, error) { return at.journals().List() }),
		placed(o.site, protocol.WorkflowStop, func(ctx context.Context, at site, ref protocol.WorkflowRunRef) (protocol.WorkflowRun, error) {
			return at.journals().Stop(ctx, ref.RunID)
		}),
		protocol.Handle(protocol.WorkflowStart, func(ctx context.Context, params protocol.WorkflowStartParams) (protocol.TurnResult, error) {
			client := connect()
			defer client.Close()
			return scripting.Start(ctx, client, params)
		}),
	}
}
