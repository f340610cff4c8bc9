package main

import (
	"context"
	"path/filepath"

	"github.com/lintel/lintel/contracts/protocol"
	patches "github.com/lintel/lintel/modules/patch/adapters"
	permission "github.com/lintel/lintel/modules/permission/contract"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	builtin "github.com/lintel/lintel/modules/tools/adapters"
	toolbox "github.com/lintel/lintel/modules/tools/app"
	tools "github.com/lintel/lintel/modules/tools/contract"
	results "github.com/lintel/lintel/modules/tools/domain"
	workspaces "github.com/lintel/lintel/modules/workspace/adapters"
)

func (a *assembly) toolParts(model protocol.Model, judge permission.Judge, box sandbox.Box, gate tools.Gate, others []tools.Tool) (toolbox.Parts, []protocol.Handler) {
	var shelf builtin.Shelf
	if !a.thread.Ephemeral {
		shelf = builtin.Shelf(filepath.Join(a.home, "output", a.thread.ID))
	}
	own, handlers := builtin.Builtin(builtin.Ground{
		Model: model, Box: box, Patches: patches.New(), Walk: workspaces.Walk, Host: a.host, Shelf: shelf,
		Usual: a.kit.Usual,
		Hook: func(ctx context.Context, turn tools.Turn, moment tools.Moment) tools.Word {
			return a.parts.Hook(ctx, turn, moment) // it is fitted later
		},
	})
	return toolbox.Parts{
		Tools: append(own, others...), Judge: judge, Gate: gate, Current: a.current,
		Redact: box.Redact, Limit: results.Limit(model.ContextWindow), Window: model.ContextWindow, Save: shelf.Save,
	}, handlers
}
