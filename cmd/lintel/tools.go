package main

import (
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

func (r rig) toolParts(model protocol.Model, judge permission.Judge, box sandbox.Box, gate tools.Gate, others []tools.Tool) (toolbox.Parts, []protocol.Handler) {
	var shelf builtin.Shelf
	if !r.thread.Ephemeral {
		shelf = builtin.Shelf(filepath.Join(r.home, "output", r.thread.ID))
	}
	own, handlers := builtin.Builtin(builtin.Ground{
		Model: model, Box: box, Patches: patches.New(), Walk: workspaces.Walk, Host: r.host, Shelf: shelf,
		Usual: r.set.setup(),
	})
	return toolbox.Parts{
		Tools: append(own, others...), Judge: judge, Gate: gate, Current: r.current,
		Redact: box.Redact, Limit: results.Limit(model.ContextWindow), Window: model.ContextWindow, Save: shelf.Save,
	}, handlers
}
