package app_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	patch "github.com/lintel/lintel/modules/patch/contract"
	permission "github.com/lintel/lintel/modules/permission/contract"
	"github.com/lintel/lintel/modules/tools/app"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// stage is a box with stand-ins for the gates and the user, and a record of what happened.
type stage struct {
	tools.Box
	turn   tools.Turn
	answer protocol.Decision
	ruling tools.Ruling

	mu         sync.Mutex
	steps      []string
	events     []protocol.EventBody
	remembered bool
}

func newStage(t *testing.T, parts app.Parts) *stage {
	t.Helper()
	s := &stage{answer: protocol.Accept}
	s.turn = tools.Turn{
		Emit: func(event protocol.EventBody) {
			if j, ok := event.(protocol.Judged); ok {
				s.step(j.By + ":" + j.Verdict)
			}
			s.mu.Lock()
			defer s.mu.Unlock()
			s.events = append(s.events, event)
		},
		Ask: func(context.Context, protocol.Approval) protocol.Answer {
			s.step("question")
			return protocol.Answer{Decision: s.answer}
		},
		Changing: func(context.Context, patch.Plan) func() {
			s.step("changing")
			return func() { s.step("changed") }
		},
	}
	parts.Judge, parts.Limit, parts.Redact = s, 4000, strings.NewReplacer(`s3"cret`, "[gone]").Replace
	parts.Current = func() protocol.Setup { return s.turn.Setup }
	parts.Save = func(string) string { return "; saved" }
	parts.Gate = func(context.Context, tools.Turn, tools.Action) tools.Ruling {
		s.step("gate")
		return s.ruling
	}
	var err error
	if s.Box, err = app.New(parts); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *stage) step(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.steps = append(s.steps, name)
}

// Decide reads the verdict from the command.
func (s *stage) Decide(_ protocol.Setup, action permission.Action) permission.Decision {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case action.Command == "deny" || action.Host == "denied.test":
		return permission.Decision{Verdict: permission.Deny, Reason: "a rule forbids it"}
	case (action.Command == "ask" || action.Host != "") && !s.remembered:
		return permission.Decision{Verdict: permission.Ask, ForSession: true}
	}
	return permission.Decision{ReadOnly: action.Command == "read" || action.Command == "" && action.Writes == nil}
}

func (s *stage) Remember(protocol.Setup, permission.Action, protocol.Decision) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.remembered = true
	return nil
}

// run takes calls written as "NAME ARGUMENTS".
func (s *stage) run(ctx context.Context, written ...string) []*protocol.Message {
	var calls []protocol.ToolCall
	for _, text := range written {
		name, arguments, _ := strings.Cut(text, " ")
		calls = append(calls, protocol.ToolCall{ID: text, Name: name, Arguments: arguments})
	}
	return slices.Collect(s.Run(ctx, s.turn, calls))
}

type input struct {
	Cmd    string   `json:"cmd,omitempty"`
	Writes []string `json:"writes,omitempty"`
	Ms     int      `json:"ms,omitempty"`
}

type body func(context.Context, input, tools.Grant) (tools.Result, error)

func define(name string, traits tools.Traits, run body) tools.Tool {
	tool := tools.Define(name, "A test tool.", func(_ context.Context, _ tools.Turn, in input) (tools.Action, error) {
		return tools.Action{Effect: permission.Action{Command: in.Cmd, Writes: in.Writes}, Run: func(ctx context.Context, grant tools.Grant) (tools.Result, error) {
			return run(ctx, in, grant)
		}}, nil
	})
	tool.Traits = traits
	return tool
}

func says(text string) body {
	return func(context.Context, input, tools.Grant) (tools.Result, error) { return tools.Result{Text: text}, nil }
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %.500q", part, text)
		}
	}
}
