// Package sandbox is how processes are started, confined and ended, and what they may reach.
package sandbox

import (
	"context"
	"io"
	"net/http"

	"github.com/lintel/lintel/contracts/protocol"
)

// Settings are the user's choices.
type Settings struct{}

// Scope is what one thread may touch. Its paths are absolute, with links resolved.
type Scope struct {
	ThreadID  string
	Workspace string
	// AddDirs are writable like the workspace.
	AddDirs []string
	// Home is Lintel's own state folder, which commands and tools can neither read nor write, but for its
	// folders skills, plugins, memory and output, which they can read.
	Home string
	// Secrets are values, such as provider keys, that stay out of a command's environment.
	Secrets  []string
	Settings Settings
	// Permit is asked before each connection out of the box. Its error is the reason for a refusal.
	// Without it, there is none.
	Permit func(ctx context.Context, host string, port int) error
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
	// Redact replaces the values that are known to be secret.
	Redact(text string) string
	// Jobs lists the commands of which some process still runs.
	Jobs() []protocol.Job
	// Stop ends a job with all its processes.
	Stop(id int) error
	// Forward makes a port of the box reachable at an address on the host's 127.0.0.1, until Close.
	Forward(port int) (address string, err error)
	// Transport makes Lintel's own requests for a tool under the box's network rules: each connection
	// is permitted, checked after resolving, and put on record with the reason why.
	Transport(why string) http.RoundTripper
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

// Command is a program to run.
type Command struct {
	// Job is how Jobs lists it. The caller picks an ID that is new in this box; with ID 0 it is not listed.
	Job protocol.Job
	// TTY runs it on a terminal of its own, which Process.Write types into. Otherwise it has no terminal,
	// and its standard input is empty unless Stdin makes it a pipe from Process.Write.
	TTY, Stdin bool
	Argv       []string
	Dir        string
	Level      protocol.SandboxMode
	// Output gets standard output and standard error, in the order written, until Wait returns.
	// The box ends it with its own notes: what it denied and how to ask, and what it saw changed.
	Output io.Writer
	// Stderr, if set, gets standard error and the notes instead. A terminal has only Output.
	Stderr io.Writer
	// Input, if set, takes the place of Process.Write: standard input ends when it does.
	// If it is an io.Closer, the box closes it when the program exits.
	Input io.Reader
	// Env holds more variables, as NAME=value. They are passed as they are, secret or not.
	Env []string
}

// Process is a started command.
type Process interface {
	// Wait returns when the program itself has exited, with its exit code, or 128 plus its signal.
	Wait() (int, error)
	// Write queues input, whole or not at all, and never blocks. It fails once the program has exited
	// or has left megabytes unread.
	Write(input []byte) (int, error)
}
