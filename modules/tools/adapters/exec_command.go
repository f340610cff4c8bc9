package adapters

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	permission "github.com/lintel/lintel/modules/permission/contract"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
	"github.com/lintel/lintel/modules/tools/domain"
)

//go:embed exec_command.md
var execCommandDescription string

const commandTimeout = 10 * time.Minute

type execCommandInput struct {
	Cmd           string `json:"cmd"`
	Workdir       string `json:"workdir,omitempty"`
	Permissions   string `json:"sandbox_permissions,omitempty" jsonschema:"use_default or require_escalated"`
	Justification string `json:"justification,omitempty"`
}

// ExecCommand runs shell commands in the box.
func ExecCommand(box sandbox.Box) tools.Tool {
	return tools.Define("exec_command", execCommandDescription, func(_ context.Context, turn tools.Turn, in execCommandInput) (tools.Action, error) {
		item := protocol.CommandExecution{Command: in.Cmd, Cwd: absolute(turn.Cwd, in.Workdir)}
		effect := permission.Action{Command: in.Cmd}
		if in.Permissions == "require_escalated" {
			effect.Beyond = "the model asks to run it outside the sandbox: " + in.Justification
		} else if err := box.Confines(); err != nil {
			effect.Beyond = "it would run without a sandbox: " + err.Error()
		}
		return tools.Action{Item: item, Effect: effect, Run: func(ctx context.Context, grant tools.Grant) (tools.Result, error) {
			return runCommand(ctx, box, turn, grant, item)
		}}, nil
	})
}

func runCommand(ctx context.Context, box sandbox.Box, turn tools.Turn, grant tools.Grant, item protocol.CommandExecution) (tools.Result, error) {
	// The context outlives the call, because what the shell left running belongs to the thread.
	life, kill := context.WithCancelCause(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, func() { kill(context.Cause(ctx)) })()
	defer time.AfterFunc(commandTimeout, func() { kill(fmt.Errorf("it ran for %v", commandTimeout)) }).Stop()

	var output domain.Output
	live := &liveOutput{turn: turn, itemID: grant.ItemID, left: domain.MaxOutput}
	began := time.Now()
	process, err := box.Start(life, sandbox.Command{Argv: shell(item.Command), Dir: item.Cwd, Level: grant.Sandbox, Output: io.MultiWriter(&output, live)})
	if err != nil {
		return tools.Result{}, err
	}
	code, err := process.Wait()
	head := fmt.Sprintf("Exit code %d", code)
	if cause := context.Cause(life); cause != nil {
		head = fmt.Sprintf("Stopped part-way: %v", cause)
	} else if err != nil {
		return tools.Result{}, err
	}
	item.AggregatedOutput, item.ExitCode, item.DurationMs = output.String(), &code, time.Since(began).Milliseconds()
	return tools.Result{Text: head + "\n" + item.AggregatedOutput, Failed: code != 0, Item: item}, nil
}

func shell(command string) []string {
	if bash, err := exec.LookPath("bash"); err == nil {
		return []string{bash, "-c", command}
	}
	if runtime.GOOS == "windows" {
		return []string{"powershell", "-NoProfile", "-Command", command}
	}
	return []string{"/bin/sh", "-c", command}
}

// liveOutput shows clients the start of a command's output while it runs.
type liveOutput struct {
	turn   tools.Turn
	itemID string
	left   int
}

func (l *liveOutput) Write(p []byte) (int, error) {
	if n := min(len(p), l.left); n > 0 {
		l.left -= n
		l.turn.Emit(protocol.OutputDelta{ItemID: l.itemID, Delta: strings.ToValidUTF8(string(p[:n]), "?")})
	}
	return len(p), nil
}
