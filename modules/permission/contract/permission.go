// Package permission decides whether an action is allowed, asked or forbidden.
package permission

import "github.com/lintel/lintel/contracts/protocol"

// Decide judges one action under a mode.
type Decide func(mode protocol.Mode, action Action) Decision

// Action is what a tool call would do. The zero Action only reads.
type Action struct {
	// Command is the shell text that would run.
	Command string
	// Writes says that files would be changed by the tool itself.
	Writes bool
	// Beyond says why the sandbox does not contain the action; it is empty if it does.
	Beyond string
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
}
