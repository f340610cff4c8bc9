// Package git runs git in a repository that a command may have written, and finds a repository's folders.
// It does I/O, so it is for adapters only.
package git

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Guarded gives the command line and the variables of a git that runs no hook or monitor, and that fetches
// nothing: each would start a program that the repository's settings name. So would its filters, which
// no option turns off: outside a sandbox, never ask git to check files out or add them.
func Guarded(args ...string) (argv, env []string) {
	return append([]string{"git", "-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull}, args...),
		[]string{"GIT_ALLOW_PROTOCOL=", "GIT_NO_LAZY_FETCH=1", "GIT_OPTIONAL_LOCKS=0"}
}

// Heed says which of the user's GIT_ variables git gets.
type Heed int

// The kinds of Heed.
const (
	Settings Heed = iota // all but those by which one of git's hooks is told of its own repository
	All
	Nothing
)

// Runner runs a Guarded git outside any sandbox.
type Runner struct {
	Dir string
	// Options come before the subcommand, and Env after all other variables.
	Options, Env []string
	Heed         Heed
	Input        io.Reader
}

// Command is for a caller that streams.
func (r Runner) Command(ctx context.Context, args ...string) *exec.Cmd {
	argv, guard := Guarded(slices.Concat(r.Options, args)...)
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
		return r.Heed == Nothing && strings.HasPrefix(name, "GIT_") ||
			r.Heed == Settings && (name == "GIT_DIR" || name == "GIT_INDEX_FILE" || name == "GIT_WORK_TREE")
	})
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin = r.Dir, slices.Concat(inherited, guard, r.Env), r.Input
	return cmd
}

// Output gives what git printed, also if it failed. The error has git's complaint.
func (r Runner) Output(ctx context.Context, args ...string) ([]byte, error) {
	var complaint bytes.Buffer
	cmd := r.Command(ctx, args...)
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(complaint.Bytes()))
	}
	return out, err
}

// Line is Output without the line's end.
func (r Runner) Line(ctx context.Context, args ...string) (string, error) {
	out, err := r.Output(ctx, args...)
	return strings.TrimRight(string(out), "\r\n"), err
}
