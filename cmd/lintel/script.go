package main

import (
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
		a.parts.Sources = append(a.parts.Sources, a.workflows(ground.Run).Source(ground, a.runAgent))
	}
	return nil
}

func (s site) workflows(run script.Run) scripting.Workflows {
	return scripting.Workflows{Cwd: s.dir, Library: s.library(), Journals: s.journals(), Run: run}
}

func (s site) journals() scripts.Journals { return scripts.Journals{Home: s.home, Cwd: s.dir} }

func (s site) library() scripts.Library {
	return scripts.Library{Home: s.home, Project: func() (map[string][]byte, bool, error) {
		project, err := s.loader.Project()
		return project.Files, project.Trusted, err
	}}
}

func (o *options) workflowHandlers(connect func() protocol.Client) []protocol.Handler {
	return []protocol.Handler{
		protocol.Handle(protocol.WorkflowList, func(_ context.Context, place protocol.Place) (page protocol.Page[protocol.Workflow], err error) {
			at, err := o.site(place.Cwd)
			if err == nil {
				page.Data, err = at.library().List()
			}
			return page, err
		}),
		protocol.Handle(protocol.WorkflowRunList, func(_ context.Context, place protocol.Place) (page protocol.Page[protocol.WorkflowRun], err error) {
			at, err := o.site(place.Cwd)
			if err == nil {
				page.Data, err = at.journals().List()
			}
			return page, err
		}),
		protocol.Handle(protocol.WorkflowStop, func(ctx context.Context, ref protocol.WorkflowRunRef) (protocol.WorkflowRun, error) {
			at, err := o.site("")
			if err != nil {
				return protocol.WorkflowRun{}, err
			}
			return at.journals().Stop(ctx, ref.RunID)
		}),
		protocol.Handle(protocol.WorkflowStart, func(ctx context.Context, params protocol.WorkflowStartParams) (protocol.TurnResult, error) {
			client := connect()
			defer client.Close()
			return scripting.Start(ctx, client, params)
		}),
	}
}
