package main

import (
	"context"

	"github.com/lintel/lintel/contracts/protocol"
	patches "github.com/lintel/lintel/modules/patch/adapters"
	permission "github.com/lintel/lintel/modules/permission/contract"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	builtin "github.com/lintel/lintel/modules/tools/adapters"
	toolbox "github.com/lintel/lintel/modules/tools/app"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

func (r rig) toolbox(_ protocol.Model, judge permission.Judge, box sandbox.Box, gate tools.Gate, others []tools.Tool) (tools.Box, error) {
	return toolbox.New(judge, gate, append([]tools.Tool{
		builtin.ExecCommand(box),
		builtin.ApplyPatch(patches.New(), box),
		builtin.ReadFile(box),
	}, others...)...)
}

// permit answers the sandbox's question about a connection.
func (r rig) permit(permission.Judge) func(context.Context, string, int) error { return nil }
