// Package permission decides whether an action is allowed, asked or forbidden.
package permission

import "github.com/lintel/lintel/contracts/protocol"

// Settings are the user's choices.
type Settings struct {
	Mode           protocol.Mode           `json:"mode,omitempty"`
	Sandbox        protocol.SandboxMode    `json:"sandbox_mode,omitempty"`
	ApprovalPolicy protocol.ApprovalPolicy `json:"approval_policy,omitempty"`
	Granular       protocol.Granular       `json:"approval_granular,omitzero"`
}

// Judge decides for one thread. It is safe for concurrent use.
type Judge interface {
	Decide(setup protocol.Setup, action Action) Decision
	// Remember keeps a person's AcceptForSession or AcceptAlways to the question that Decide raised.
	Remember(setup protocol.Setup, action Action, decision protocol.Decision) error
}

// Action is what a tool call would do. The zero Action only reads.
type Action struct {
	// Command is the shell text that would run, in Dir.
	Command, Dir string
	// Typed is what would be typed into Command, which already runs.
	Typed string
	// Unconfined says why this machine cannot confine the command.
	Unconfined string
	// HoldsReaders says that, although Unconfined, the machine can enforce protocol.SandboxReadOnly.
	HoldsReaders bool
	// Writes are the files that the tool itself would change: absolute, with links resolved.
	Writes []string
	// Beyond says why the sandbox does not contain the action: the model asks to leave it, or a file is
	// outside it. It is empty if it does.
	Beyond string
	// Host and Port are where a connection would go.
	Host string
	Port int
	// Tool names a tool whose effects Lintel cannot see, such as an MCP server's.
	Tool string
	// Harmless says that the user's own configuration vouches that Tool only reads.
	Harmless bool
}

// Verdict is the answer to an action. A greater one is stricter, and wins.
type Verdict int

// The verdicts.
const (
	Allow Verdict = iota
	Ask
	Deny
)

// Decision is a verdict with its grounds.
type Decision struct {
	Verdict Verdict
	// Reason names the mode or rule that decided, in words for a person or a model.
	Reason string
	// Sandbox is how the command is confined if it runs.
	Sandbox protocol.SandboxMode
	// ReadOnly says that the action is known to change nothing, so it may run beside others.
	ReadOnly bool
	// AlwaysAsk marks a question that no rule, hook or earlier answer can spare.
	AlwaysAsk bool
	// ForSession and Rules are those of the protocol.Approval to put.
	ForSession bool
	Rules      []string
}
