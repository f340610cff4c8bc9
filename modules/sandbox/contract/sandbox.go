// Package sandbox is how processes are started, confined and ended, and what they may reach.
package sandbox

import (
	"context"
	"io"

	"github.com/lintel/lintel/contracts/protocol"
)

// Scope is what one thread may touch. Its paths are absolute, with links resolved.
type Scope struct {
	ThreadID  string
	Workspace string
	// Home is Lintel's own state folder, which commands and tools can neither read nor write.
	Home string
	// Secrets are values, such as provider keys, that stay out of a command's environment.
	Secrets []string
}

// Open gives a thread its box. It starts nothing: the cost comes with the first command.
type Open func(Scope) Box

// Box runs one thread's commands. It is safe for concurrent use.
type Box interface {
	// Start runs a command. When ctx ends, so do the command and all that it started. It never runs
	// a command with less confinement than was asked for.
	Start(ctx context.Context, cmd Command) (Process, error)
	// Confines returns nil if this machine can confine commands, or else the reason why not.
	Confines() error
	// Reach says how far a confined command gets at a path, so that file tools obey the same limits.
	// The path is absolute, with links resolved.
	Reach(path string) Access
	// Close ends every process and removes the thread's temporary files.
	Close() error
}

// Access is what a command at SandboxWorkspaceWrite can do with a path.
type Access int

// The kinds of Access.
const (
	Hidden Access = iota
	Readable
	Writable
)

// Command is a program to run. It has no standard input and no terminal.
type Command struct {
	Argv  []string
	Dir   string
	Level protocol.SandboxMode
	// Output gets standard output and standard error, in the order written, until Wait returns.
	Output io.Writer
}

// Process is a started command.
type Process interface {
	// Wait returns when the program itself has exited, with its exit code, or 128 plus its signal.
	Wait() (int, error)
}
