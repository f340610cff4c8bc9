package adapters

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	launch "github.com/lintel/lintel/modules/launch/contract"
	patch "github.com/lintel/lintel/modules/patch/contract"
	permission "github.com/lintel/lintel/modules/permission/contract"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
	"github.com/lintel/lintel/modules/tools/domain"
)

//go:embed exec_command.md
var execCommandDescription string

const escalate = `To run outside the sandbox, repeat the command with sandbox_permissions "require_escalated" and a justification; the user is asked.`

type execCommandInput struct {
	Cmd           string `json:"cmd"`
	Workdir       string `json:"workdir,omitempty"`
	TTY           bool   `json:"tty,omitempty" jsonschema:"on a terminal, so that write_stdin can type"`
	YieldMs       int    `json:"yield_time_ms,omitempty" jsonschema:"default 120000, or 2000 with tty"`
	TimeoutMs     int    `json:"timeout_ms,omitempty" jsonschema:"kill it after this long"`
	Permissions   string `json:"sandbox_permissions,omitempty" jsonschema:"use_default or require_escalated"`
	Justification string `json:"justification,omitempty"`
}

// ExecCommand runs shell commands in the sandbox. A patch that is sent as a command becomes an edit.
func ExecCommand(all *Sessions, engine patch.Engine) tools.Tool {
	tool := tools.Define("exec_command", execCommandDescription, func(_ context.Context, turn tools.Turn, in execCommandInput) (tools.Action, error) {
		dir := absolute(turn.Cwd, in.Workdir)
		if sent, err := domain.FindPatch(in.Cmd); err != nil {
			return tools.Action{}, err
		} else if sent != nil {
			return shellPatch(engine, all.box, absolute(dir, sent.Dir), sent.Text)
		}
		item := protocol.CommandExecution{Command: in.Cmd, Cwd: dir}
		effect, err := in.effect(all.box, dir, turn.User)
		return tools.Action{Item: item, Effect: effect, Run: func(ctx context.Context, grant tools.Grant) (tools.Result, error) {
			return in.run(ctx, all, turn, grant, effect)
		}}, err
	})
	tool.Parallel, tool.Heirs = true, tools.Readers
	return tool
}

func (in execCommandInput) effect(box sandbox.Box, dir string, user bool) (permission.Action, error) {
	effect := permission.Action{Command: in.Cmd, Dir: dir}
	switch {
	case strings.TrimSpace(in.Cmd) == "":
		return effect, errors.New("cmd is empty")
	case in.Permissions == "require_escalated":
		effect.Beyond = "the model asks to run it outside the sandbox: " + in.Justification
	case in.Permissions != "" && in.Permissions != "use_default":
		return effect, fmt.Errorf("sandbox_permissions is use_default or require_escalated, not %q", in.Permissions)
	case !user:
		if err := box.Confines(); err != nil {
			effect.Unconfined, effect.HoldsReaders = err.Error(), errors.Is(err, sandbox.ErrReadOnly)
		}
	}
	return effect, nil
}

func (in execCommandInput) run(ctx context.Context, all *Sessions, turn tools.Turn, grant tools.Grant, effect permission.Action) (tools.Result, error) {
	live := func(delta string) { turn.Emit(protocol.OutputDelta{ItemID: grant.ItemID, Delta: delta}) }
	s := &session{
		Job: protocol.Job{Command: domain.FirstLine(all.box.Redact(in.Cmd))}, effect: effect, level: grant.Sandbox, tty: in.TTY,
		output: newCapture(all.shelf, all.box.Redact, grant.Limit, live),
	}
	cmd := sandbox.Command{Argv: slices.Concat(shell(), []string{in.Cmd}), Dir: effect.Dir, Level: grant.Sandbox, TTY: in.TTY}
	if grant.Escalable {
		cmd.Advice = escalate
	}
	began := time.Now()
	if err := all.start(ctx, s, cmd, time.Duration(min(int64(in.TimeoutMs), math.MaxInt32))*time.Millisecond); err != nil {
		return tools.Result{}, err
	}
	defer func() { <-s.attention }()
	usual := 2 * time.Minute // most builds and test runs end within the call
	if in.TTY {
		usual = 2 * time.Second
	}
	if s.await(ctx, yieldTime(in.YieldMs, usual)); ctx.Err() != nil {
		s.kill(context.Cause(ctx))
		<-s.exited
	}
	r := s.report(ctx, grant.Limit)
	if r.ExitCode == nil {
		s.review = all.reviewer(turn, grant.Moment, began)
	}
	if r.SessionID != 0 {
		all.background(s)
	}
	r.Item = protocol.CommandExecution{
		Command: in.Cmd, Cwd: effect.Dir, AggregatedOutput: r.Output, ExitCode: r.ExitCode,
		DurationMs: time.Since(began).Milliseconds(), JobID: r.SessionID, Stopped: r.stopped,
	}
	return r.Result, nil
}

// shellPatch is an edit whose result a script can read like that of a command.
func shellPatch(engine patch.Engine, box sandbox.Box, dir, text string) (tools.Action, error) {
	action, err := Edit(engine, box, dir, func(site patch.Site) (patch.Plan, error) { return engine.Plan(site, text) })
	apply := action.Run
	action.Run = func(ctx context.Context, grant tools.Grant) (tools.Result, error) {
		result, err := apply(ctx, grant)
		result.Value, _ = json.Marshal(commandValue{Output: result.Text, ExitCode: new(0)}) // it always encodes
		return result, err
	}
	return action, err
}

var shell = sync.OnceValue(func() []string {
	if bash := launch.Bash(); bash != "" {
		return []string{bash, "-c"}
	}
	if runtime.GOOS == "windows" {
		return []string{"powershell", "-NoProfile", "-Command"}
	}
	return []string{"/bin/sh", "-c"}
})
