package domain

import "github.com/lintel/lintel/contracts/protocol"

// Held gives a change of mode that keeps the restrictions which the user has put on top of the present one.
// Only yolo, which says that it has none, lifts them.
func Held(now, change protocol.Setup) protocol.Setup {
	if change.Mode == "" || change.Mode == protocol.ModeYolo {
		return change
	}
	if now.Sandbox == protocol.SandboxReadOnly {
		change.Sandbox = now.Sandbox
	}
	if now.ApprovalPolicy == protocol.AskUntrusted {
		change.ApprovalPolicy = now.ApprovalPolicy
	}
	return change
}
