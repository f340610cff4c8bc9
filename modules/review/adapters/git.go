package adapters

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	git "github.com/lintel/lintel/modules/git/contract"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

// maxOutput bounds a list of files, and a file in which a finding is looked up.
const maxOutput = 32 << 20

// repository runs git in the thread's sandbox, since its settings can make git start other programs.
type repository struct {
	box   sandbox.Box
	dir   string
	level protocol.SandboxMode
}

func openRepository(ctx context.Context, box sandbox.Box, dir string) (r repository, err error) {
	r = repository{box, dir, protocol.SandboxReadOnly}
	if err := box.Confines(); err != nil && !errors.Is(err, sandbox.ErrReadOnly) {
		r.level = protocol.SandboxFullAccess
	}
	if r.dir, err = r.line(ctx, "rev-parse", "--show-toplevel"); err != nil {
		return r, fmt.Errorf("a review needs a git repository: %w", err)
	}
	return r, nil
}

// head keeps the start of what is written to it.
type head struct {
	text  strings.Builder
	limit int
	cut   bool
}

func (h *head) Write(data []byte) (int, error) {
	room := min(len(data), h.limit-h.text.Len())
	h.text.Write(data[:room])
	h.cut = h.cut || room < len(data)
	return len(data), nil
}

func (r repository) run(ctx context.Context, out *head, args ...string) error {
	stderr := &head{limit: 2000}
	argv, env := git.Guarded(append([]string{"-c", "core.quotePath=false"}, args...)...)
	process, err := r.box.Start(ctx, sandbox.Command{
		Argv: argv, Env: append(env, "GIT_LFS_SKIP_SMUDGE=1"), Dir: r.dir, Level: r.level, Output: out, Stderr: stderr,
	})
	if err != nil {
		return err
	}
	if code, err := process.Wait(); err != nil || code != 0 {
		return errors.Join(err, fmt.Errorf("git %s: %s", args[0], strings.TrimSpace(stderr.text.String())))
	}
	return nil
}

func (r repository) text(ctx context.Context, args ...string) (string, error) {
	out := &head{limit: maxOutput}
	if err := r.run(ctx, out, args...); err != nil || !out.cut {
		return out.text.String(), err
	}
	return "", fmt.Errorf("git %s printed more than %d MiB", args[0], maxOutput>>20)
}

func (r repository) line(ctx context.Context, args ...string) (string, error) {
	text, err := r.text(ctx, args...)
	return strings.TrimRight(text, "\r\n"), err
}

func (r repository) names(ctx context.Context, args ...string) ([]string, error) {
	text, err := r.text(ctx, args...)
	return strings.FieldsFunc(text, func(r rune) bool { return r == 0 }), err
}

// commit gives the id that a name stands for, or "".
func (r repository) commit(ctx context.Context, name string) string {
	id, err := r.line(ctx, "rev-parse", "--verify", "-q", "--end-of-options", name+"^{commit}")
	if err != nil {
		return ""
	}
	return id
}
