package adapters

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

//go:embed write_stdin.md
var writeStdinDescription string

const controlC = "\x03"

type writeStdinInput struct {
	SessionID int    `json:"session_id"`
	Chars     string `json:"chars,omitempty"`
	YieldMs   int    `json:"yield_time_ms,omitempty" jsonschema:"default 1000, or 30000 with no chars"`
	Stop      bool   `json:"stop,omitempty" jsonschema:"kill it and all that it started"`
}

// WriteStdin feeds, awaits and stops the commands that ExecCommand left running.
func WriteStdin(all *Sessions) tools.Tool {
	tool := tools.Define("write_stdin", writeStdinDescription, func(_ context.Context, _ tools.Turn, in writeStdinInput) (tools.Action, error) {
		s, err := all.find(in.SessionID)
		if errors.Is(err, errEnded) && (in.Chars == "" || in.Chars == controlC) {
			return tools.Action{Run: func(context.Context, tools.Grant) (tools.Result, error) {
				return tools.Result{Text: "Nothing new: " + errEnded.Error() + ".", Value: []byte(`{"output":""}`)}, nil
			}}, nil
		} else if err != nil {
			return tools.Action{}, err
		}
		in.Stop = in.Stop || in.Chars == controlC && !s.tty
		types := !in.Stop && in.Chars != "" && in.Chars != controlC
		if types && !s.tty {
			return tools.Action{}, errors.New("that command has no input; start it with tty true to type into it")
		}
		action := tools.Action{Run: func(ctx context.Context, grant tools.Grant) (tools.Result, error) {
			if types && grant.Sandbox == protocol.SandboxReadOnly && s.level != grant.Sandbox {
				return tools.Result{}, errors.New("that session can change files, which the present mode does not allow")
			}
			return in.run(ctx, all, s, grant.Limit)
		}}
		if types {
			// Input can make a program do all that it is able to, so it is judged like the program's start.
			action.Effect = s.effect
			action.Effect.Typed = in.Chars
			if s.level == protocol.SandboxFullAccess && s.effect.Unconfined == "" {
				action.Effect.Beyond = fmt.Sprintf("it types into %q, which runs outside the sandbox", s.Command)
			}
		}
		return action, nil
	})
	tool.Heirs = tools.Readers
	return tool
}

func (in writeStdinInput) run(ctx context.Context, all *Sessions, s *session, limit int) (tools.Result, error) {
	select {
	case s.attention <- struct{}{}:
		defer func() { <-s.attention }()
	case <-ctx.Done():
		return tools.Result{}, ctx.Err()
	}
	usual := 30 * time.Second
	switch {
	case in.Stop:
		s.stopped = true
		_ = all.box.Stop(s.ID) // it fails only if the job has just ended by itself
	case in.Chars != "":
		usual = time.Second
		if _, err := s.process.Write([]byte(in.Chars)); err != nil {
			return tools.Result{}, fmt.Errorf("type into session %d: %w", s.ID, err)
		}
	}
	s.await(ctx, yieldTime(in.YieldMs, usual))
	return s.report(ctx, limit).Result, nil
}
