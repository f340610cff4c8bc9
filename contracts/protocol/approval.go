package protocol

import "slices"

// Mode is a preset of how much the agent may do without asking.
type Mode string

// The modes, from the least authority to the most.
const (
	ModePlan  Mode = "plan"
	ModeBuild Mode = "build"
	ModeEdit  Mode = "edit"
	ModeAuto  Mode = "auto"
	ModeYolo  Mode = "yolo"
)

// Modes lists the modes in that order.
var Modes = []Mode{ModePlan, ModeBuild, ModeEdit, ModeAuto, ModeYolo}

// UnmarshalText refuses an unknown mode.
func (m *Mode) UnmarshalText(text []byte) error {
	if *m = Mode(text); !slices.Contains(Modes, *m) {
		return Errorf(CodeInvalid, "the mode must be one of %v", Modes)
	}
	return nil
}

// SandboxMode is how tightly a command is confined.
type SandboxMode string

// The levels of confinement.
const (
	SandboxReadOnly       SandboxMode = "read-only"
	SandboxWorkspaceWrite SandboxMode = "workspace-write"
	SandboxFullAccess     SandboxMode = "danger-full-access"
)

// Approval is a question that only a person can answer. It shows either a command or changes.
type Approval struct {
	ID      string       `json:"approvalId"`
	ItemID  string       `json:"itemId,omitempty"`
	Reason  string       `json:"reason"`
	Command string       `json:"command,omitempty"`
	Cwd     string       `json:"cwd,omitempty"`
	Changes []FileUpdate `json:"changes,omitempty"`
}

// Answer is the reply to an Approval.
type Answer struct {
	Decision Decision `json:"decision"`
	// Reason is passed on to the model with a refusal.
	Reason string `json:"reason,omitempty"`
}

// Decision is a person's yes or no.
type Decision string

// The decisions.
const (
	Accept  Decision = "accept"
	Decline Decision = "decline" // the turn goes on
	Cancel  Decision = "cancel"  // the turn ends
)
