// Package adapters runs hooks as processes.
package adapters

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/hooks/domain"
	launch "github.com/lintel/lintel/modules/launch/contract"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

// maxOutput is the most that is kept of each of a hook's two streams. An answer may hold a whole file.
const maxOutput = 4 << 20

// Shell runs hooks unconfined.
type Shell struct {
	Box  sandbox.Box
	Root string
	// Withheld are values that stay out of a hook's environment, which is otherwise the user's own.
	Withheld []string
}

// Execute runs one hook. An interrupt or its time limit ends all that it started. What a hook leaves
// running when it exits by itself lives as long as the thread.
func (s Shell) Execute(ctx context.Context, hook domain.Hook, dir string, input []byte) (domain.Exit, error) {
	if hook.Data != "" {
		if err := os.MkdirAll(hook.Data, 0o700); err != nil {
			return domain.Exit{}, err
		}
	}
	life, end := context.WithCancelCause(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, func() { end(context.Cause(ctx)) })()
	defer time.AfterFunc(hook.Limit(), func() { end(fmt.Errorf("it was stopped at its time limit of %v", hook.Limit())) }).Stop()

	own := append([]string{"CLAUDE_PROJECT_DIR=" + s.Root, "LINTEL_PROJECT_DIR=" + s.Root}, hook.Env...)
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		return name == "PWD" || slices.Contains(s.Withheld, value)
	})
	var stdout, stderr head
	process, err := s.Box.Start(life, sandbox.Command{
		Argv: argv(hook, own), Dir: dir, Level: protocol.SandboxFullAccess, Env: append(inherited, own...),
		Input: bytes.NewReader(input), Output: &stdout, Stderr: &stderr,
	})
	if err != nil {
		return domain.Exit{}, err
	}
	code, err := process.Wait()
	if life.Err() != nil {
		err = context.Cause(life)
	}
	return domain.Exit{Code: code, Stdout: string(stdout.kept), Stderr: string(stderr.kept), Cut: stdout.cut}, err
}

// argv leaves variables to the shell. Without a shell, it fills in those that name the hook's places.
func argv(hook domain.Hook, places []string) []string {
	if hook.Args != nil {
		var pairs []string
		for _, variable := range places {
			name, value, _ := strings.Cut(variable, "=")
			pairs = append(pairs, "${"+name+"}", value)
		}
		words := append([]string{hook.Command}, hook.Args...)
		for i, word := range words {
			words[i] = strings.NewReplacer(pairs...).Replace(word)
		}
		return words
	}
	bash := launch.Bash()
	switch {
	case hook.Shell != "powershell" && bash != "":
		return []string{bash, "-c", hook.Command}
	case runtime.GOOS == "windows":
		return []string{"powershell", "-NoProfile", "-Command", hook.Command}
	case hook.Shell == "powershell":
		return []string{"pwsh", "-NoProfile", "-Command", hook.Command}
	}
	return []string{"/bin/sh", "-c", hook.Command}
}

// head keeps the start of a stream.
type head struct {
	kept []byte
	cut  bool
}

func (h *head) Write(p []byte) (int, error) {
	room := min(len(p), maxOutput-len(h.kept))
	h.kept, h.cut = append(h.kept, p[:room]...), h.cut || room < len(p)
	return len(p), nil
}
