// Package domain holds the modes.
package domain

import (
	"github.com/lintel/lintel/contracts/protocol"
	permission "github.com/lintel/lintel/modules/permission/contract"
)

// Modes is a permission.Judge.
type Modes struct{ permission.Judge }

// Decide implements permission.Judge.
func (Modes) Decide(setup protocol.Setup, action permission.Action) permission.Decision {
	mode := setup.Mode
	level := protocol.SandboxWorkspaceWrite
	switch {
	case mode == protocol.ModeYolo || action.Beyond != "":
		level = protocol.SandboxFullAccess
	case mode == protocol.ModePlan:
		level = protocol.SandboxReadOnly
	}
	verdict, reason := verdict(mode, action)
	return permission.Decision{Verdict: verdict, Reason: reason, Sandbox: level}
}

func verdict(mode protocol.Mode, action permission.Action) (permission.Verdict, string) {
	switch {
	case mode == protocol.ModeYolo:
		return permission.Allow, "yolo mode allows everything"
	case mode == protocol.ModePlan && (len(action.Writes) > 0 || action.Beyond != ""):
		return permission.Deny, "plan mode changes nothing"
	case action.Beyond != "":
		return permission.Ask, action.Beyond
	case mode == protocol.ModeBuild && (len(action.Writes) > 0 || action.Command != ""):
		return permission.Ask, "build mode asks before any change"
	case mode == protocol.ModeEdit && action.Command != "":
		return permission.Ask, "edit mode asks before a command"
	}
	return permission.Allow, "the sandbox contains it"
}
