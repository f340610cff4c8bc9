package adapters

import (
	"github.com/lintel/lintel/contracts/protocol"
	patch "github.com/lintel/lintel/modules/patch/contract"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
	workspace "github.com/lintel/lintel/modules/workspace/contract"
)

// Ground is what the built-in tools work with.
type Ground struct {
	Model   protocol.Model
	Box     sandbox.Box
	Patches patch.Engine
	Walk    workspace.Walk
	// Host is the thread's own Turn, through which jobs are reported.
	Host tools.Turn
	// Hook hears of the end of a command that has outlived its call.
	Hook  tools.Hook
	Shelf Shelf
	// Usual is the setup of the user's settings, to whose mode an approved plan leads.
	Usual protocol.Setup
}

// Builtin lists the tools of every thread. The model is offered the way of editing that it is trained
// on, and the other works too. The handlers perform the operations on the jobs that these tools start.
func Builtin(g Ground) ([]tools.Tool, []protocol.Handler) {
	applyPatch, editFile, writeFile := ApplyPatch(g.Patches, g.Box), EditFile(g.Patches, g.Box), WriteFile(g.Patches, g.Box)
	if g.Model.Patches {
		editFile.Exposure, writeFile.Exposure = tools.Hidden, tools.Hidden
	} else {
		applyPatch.Exposure = tools.Hidden
	}
	commands := NewSessions(g.Box, g.Host, g.Hook, g.Shelf)
	return []tools.Tool{
		ExecCommand(commands, g.Patches),
		WriteStdin(commands),
		applyPatch, editFile, writeFile,
		ReadFile(g.Box),
		Grep(g.Box, g.Walk),
		Glob(g.Box, g.Walk),
		WebFetch(g.Box),
		UpdatePlan(g.Box.Redact),
		ProposePlan(g.Usual),
		RequestUserInput(),
	}, commands.handlers()
}
