// Package sandbox is how processes are started, confined and ended, and what they may reach.
package sandbox

import (
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/lintel/lintel/contracts/protocol"
)

// Settings are the user's choices.
type Settings struct {
	// AllowedSecrets are secret files that commands and tools may read all the same: a file's name, or a
	// path that is absolute, starts with ~/ or lies in the workspace. * and ** match as in a shell.
	AllowedSecrets []string `json:"allowed_secrets,omitempty"`
	// AllowedVariables name secret-looking variables that commands get all the same.
	AllowedVariables []string `json:"allowed_variables,omitempty"`
	// AllowedHosts are reached without a question: a name, *.domain or address, with or without :port.
	AllowedHosts []string `json:"allowed_hosts,omitempty"`
	// Broker lists the secrets that the proxy adds to commands' requests.
	Broker         []Credential   `json:"credential_broker,omitempty"`
	WorkspaceWrite WorkspaceWrite `json:"sandbox_workspace_write,omitzero"`
}

// WorkspaceWrite widens the sandbox, under Codex's names.
type WorkspaceWrite struct {
	// NetworkAccess allows every public host, still through the proxy and on record.
	NetworkAccess bool `json:"network_access,omitempty"`
	// WritableRoots are added folders for every thread.
	WritableRoots []string `json:"writable_roots,omitempty"`
}

// Credential is a header that requests to one host get after they have left the sandbox.
type Credential struct {
	// Host is name or name:port, for HTTPS. Only with http:// in front is the secret sent in the clear.
	Host string `json:"host"`
	// Header is Authorization unless it is set.
	Header string `json:"header,omitempty"`
	Value  string `json:"value"`
	// Variable, if set, holds a placeholder in commands, for programs that do not start without a token.
	Variable string `json:"variable,omitempty"`
}

// ErrReadOnly is wrapped by Confines where SandboxReadOnly can be enforced, but not SandboxWorkspaceWrite.
var ErrReadOnly = errors.New("only read-only commands can be confined on this machine")

// Scope is what one thread may touch. Its paths are absolute, with links resolved.
type Scope struct {
	ThreadID  string
	Workspace string
	// AddDirs are writable like the workspace.
	AddDirs []string
	// Only, if there are any, are the sole folders of all these that may be written, less those in Except.
	// Git's own folder is then read-only too.
	Only, Except []string
	// Home is Lintel's own state folder, which commands and tools can neither read nor write, but for its
	// folders skills, plugins and output, which they can read.
	Home string
	// Secrets are values, such as provider keys, that stay out of a command's environment.
	Secrets  []string
	Settings Settings
	// Permit is asked before each connection out of the box. Its error is the reason for a refusal.
	// Without it, there is none but to the hosts that Settings allow.
	Permit func(ctx context.Context, host string, port int) error
}

// Allowed is the key of a value in Permit's context if Settings allow the host. Only a rule should then stop it.
type Allowed struct{}

// Box runs one thread's commands. It is safe for concurrent use.
type Box interface {
	// Start runs a command. When ctx ends, so do the command and all that it started. It never runs
	// a command with less confinement than was asked for.
	Start(ctx context.Context, cmd Command) (Process, error)
	// Confines returns nil if this machine can confine commands, or else the reason why not.
	Confines() error
	// Reach says how far a confined command gets at a path, so that file tools obey the same limits.
	// The path is absolute, with links resolved. A secret file is Hidden even if git tracks it.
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
	// Shadowed is a path in /tmp or a cache where the thread's commands have a version of their own, or
	// have removed it. What other programs find there is another file, or none.
	Shadowed
)

// Command is a program to run.
type Command struct {
	// Job is how Jobs lists it. The caller picks an ID that is new in this box; with ID 0 it is not listed.
	Job protocol.Job
	// TTY runs it on a terminal of its own, which Process.Write types into. Otherwise it has no terminal,
	// and its standard input is Input, or empty.
	TTY   bool
	Argv  []string
	Dir   string
	Level protocol.SandboxMode
	// Advice follows the notes on what the box has denied. It tells the reader how to get further.
	Advice string
	// Output gets standard output and standard error, in the order written, until Wait returns.
	// The box ends it with its own notes: what it denied, and what it saw changed.
	Output io.Writer
	// Stderr, if set, gets standard error and the notes instead. A terminal has only Output.
	Stderr io.Writer
	// Input, if set, takes the place of Process.Write: standard input ends when it does.
	// If it is an io.Closer, the box closes it when the program exits.
	Input io.Reader
	// Env holds more variables, as NAME=value. They are passed as they are, secret or not.
	Env []string
	// Sealed takes the place of Level and Dir: the program, given by its full path, gets no files but itself and
	// the system's libraries, no network, and no variables but Env. Start fails where that cannot be enforced.
	Sealed bool
	// MaxMemory, if set, is how many bytes the program may hold in memory before it is killed.
	MaxMemory int64
}

// Process is a started command.
type Process interface {
	// Wait returns when the program itself has exited, with its exit code, or 128 plus its signal.
	Wait() (int, error)
	// Write queues input for a TTY, whole or not at all, and never blocks. It fails once the program has exited
	// or has left megabytes unread.
	Write(input []byte) (int, error)
}
