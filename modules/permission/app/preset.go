package app

import (
	"cmp"

	"github.com/lintel/lintel/contracts/protocol"
)

// preset is a mode with the parts that the setup replaces.
type preset struct {
	mode  protocol.Mode
	level protocol.SandboxMode
	// commandsAsk names the mode or policy under which a command that may change something asks, if any.
	commandsAsk string
	editsAsk    bool
}

func presetOf(setup protocol.Setup) preset {
	p := preset{mode: cmp.Or(setup.Mode, protocol.ModeAuto), level: protocol.SandboxWorkspaceWrite}
	switch p.mode {
	case protocol.ModePlan: // a level that was set for everyday work must not let a plan write
		setup.Sandbox = protocol.SandboxReadOnly
	case protocol.ModeBuild, protocol.ModeEdit:
		p.commandsAsk, p.editsAsk = string(p.mode)+" mode", p.mode == protocol.ModeBuild
	case protocol.ModeYolo:
		p.level = protocol.SandboxFullAccess
	}
	switch setup.ApprovalPolicy {
	case protocol.AskUntrusted:
		p.commandsAsk = "the untrusted approval policy"
	case protocol.AskOnRequest:
		p.commandsAsk, p.editsAsk = "", false
	}
	p.level = cmp.Or(setup.Sandbox, p.level)
	return p
}

// allows is the reason for what the preset lets through.
func (p preset) allows() string {
	switch {
	case p.level != protocol.SandboxFullAccess:
		return string(p.mode) + " mode allows what the " + string(p.level) + " sandbox contains"
	case p.mode == protocol.ModeYolo:
		return "yolo mode allows it"
	}
	return "the sandbox is switched off"
}
