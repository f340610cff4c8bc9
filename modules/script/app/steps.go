package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/lintel/lintel/contracts/protocol"
	script "github.com/lintel/lintel/modules/script/contract"
	"github.com/lintel/lintel/modules/script/domain"
	subagent "github.com/lintel/lintel/modules/subagent/contract"
)

// steps performs a workflow's requests.
type steps struct {
	*caller
	agent subagent.Run
}

type agentOptions struct {
	Prompt   string        `json:"prompt"`
	Role     string        `json:"role"`
	Schema   protocol.JSON `json:"schema"`
	Model    string        `json:"model"`
	Module   string        `json:"module"`
	Worktree bool          `json:"worktree"`
	Once     bool          `json:"once"`
}

type runOptions struct {
	Workdir   string `json:"workdir"`
	TimeoutMs int    `json:"timeout_ms"`
	Once      bool   `json:"once"`
}

// once reports whether a step must not start again after it was cut short.
func once(request script.Request) bool {
	var options struct{ Once bool }
	return request.Op != "tool" && json.Unmarshal(request.Data, &options) == nil && options.Once
}

func (s steps) plan(request script.Request) work {
	switch request.Op {
	case "sleep":
		return sleep(request)
	case "agent":
		var options agentOptions
		if err := domain.Strictly(request.Data, &options); err != nil {
			return refuse(fmt.Errorf("agent() takes the options role, schema, model, module, worktree and once: %w", err))
		}
		return s.ask(request.Name, options)
	case "run":
		var options runOptions
		if err := domain.Strictly(request.Data, &options); err != nil {
			return refuse(fmt.Errorf("run() takes the options workdir, timeout_ms and once: %w", err))
		}
		return s.command(request.Name, options)
	}
	return s.tool(request.Name, request.Data)
}

func (s steps) ask(name string, options agentOptions) work {
	return func(ctx context.Context) (protocol.JSON, error) {
		turn := s.turn
		turn.Setup = s.Current()
		answer, err := s.agent(ctx, turn, subagent.Task{
			Name: name, Prompt: options.Prompt, Role: options.Role, OutputSchema: options.Schema,
			Model: options.Model, Module: options.Module, Worktree: options.Worktree,
		})
		if err != nil {
			return nil, err
		}
		if len(answer.Unmerged) > 0 {
			if _, err := s.call(ctx, "merge_worktree", object{"name": answer.ThreadID}.encode()); err != nil {
				return nil, fmt.Errorf("the changes of %s stay in the worktree %s: %w", name, answer.ThreadID, err)
			}
		}
		if options.Schema == nil {
			return json.Marshal(answer.Text)
		}
		return json.Marshal(protocol.JSON(answer.Text))
	}
}

// command sees a command through to its exit, however long that takes.
func (s steps) command(text string, options runOptions) work {
	yield := maxPatience.Milliseconds()
	start := object{"cmd": text, "yield_time_ms": yield}
	if options.Workdir != "" {
		start["workdir"] = options.Workdir
	}
	if options.TimeoutMs > 0 {
		start["timeout_ms"] = options.TimeoutMs
	}
	first := s.tool("exec_command", start.encode())
	return func(ctx context.Context) (protocol.JSON, error) {
		output := ""
		for value, err := first(ctx); ; {
			var state struct {
				Output    string `json:"output"`
				ExitCode  *int   `json:"exit_code"`
				SessionID int    `json:"session_id"`
			}
			if err != nil {
				return nil, err
			}
			if err := json.Unmarshal(value, &state); err != nil {
				return nil, err
			}
			output = domain.Budget(output+state.Output, maxPrinted/4)
			switch {
			case state.ExitCode != nil && (*state.ExitCode == 0 || ctx.Err() == nil):
				return object{"output": output, "exit_code": *state.ExitCode}.encode(), nil
			case ctx.Err() != nil:
				if state.SessionID != 0 {
					_, err = s.call(context.WithoutCancel(ctx), "write_stdin", object{"session_id": state.SessionID, "stop": true}.encode())
				}
				return nil, errors.Join(context.Cause(ctx), err)
			case state.SessionID == 0:
				return nil, errors.New("the command has ended, and its exit code is not known")
			}
			value, err = s.call(ctx, "write_stdin", object{"session_id": state.SessionID, "yield_time_ms": yield}.encode())
		}
	}
}

// object holds only text, numbers and booleans, which always encode.
type object map[string]any

func (o object) encode() protocol.JSON {
	encoded, _ := json.Marshal(o)
	return encoded
}
