package domain

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
)

// maxText bounds each text that a hook has for the user or the model.
const maxText = 10_000

// The verdicts of a Reply, as a protocol.Judged has them.
const (
	Allow = "allow"
	Ask   = "ask"
	Deny  = "deny"
)

// Exit is how a hook's process ended.
type Exit struct {
	Code           int
	Stdout, Stderr string
	// Cut says that it printed more than Stdout holds.
	Cut bool
}

// Reply is what a hook has said.
type Reply struct {
	// Verdict is empty if it has no opinion.
	Verdict, Reason string
	// Context is for the model, and Message for the user.
	Context, Message string
	// Halt ends the turn.
	Halt   bool
	Input  Object
	Output *string
}

type answer struct {
	Continue                                    *bool
	StopReason, SystemMessage, Decision, Reason string
	HookSpecificOutput                          struct {
		AdditionalContext, PermissionDecision, PermissionDecisionReason string
		UpdatedInput, UpdatedToolOutput, UpdatedMCPToolOutput           json.RawMessage
		Decision                                                        struct {
			Behavior, Message string
			Interrupt         bool
			UpdatedInput      json.RawMessage
		}
	}
}

// Read gives the meaning of a hook's exit. An error says how the hook failed.
func Read(event string, exit Exit) (reply Reply, err error) {
	stdout, stderr := strings.TrimSpace(strings.TrimPrefix(exit.Stdout, "\ufeff")), strings.TrimSpace(exit.Stderr)
	informs := event == SessionStart || event == UserPromptSubmit
	switch braced := strings.HasPrefix(stdout, "{"); {
	case braced && exit.Cut:
		err = fmt.Errorf("its answer is longer than %d bytes", len(exit.Stdout))
	case braced && json.Valid([]byte(stdout)):
		reply, err = parse(event, stdout)
	case exit.Code != 0:
		err = errors.New(strings.TrimSuffix(fmt.Sprintf("it exited with %d: %s", exit.Code, plaintext.Clip(stderr, 1000)), ": "))
	case informs:
		reply.Context = stdout
	case braced:
		err = fmt.Errorf("its answer is not one JSON object: %s", plaintext.Clip(stdout, 200))
	}
	if exit.Code == 2 {
		if err = nil; reply.Verdict != Deny || reply.Reason == "" {
			reply.Verdict, reply.Reason = Deny, stderr
		}
	}
	reply.Reason, reply.Context, reply.Message = plaintext.Clip(reply.Reason, maxText), plaintext.Clip(reply.Context, maxText), plaintext.Clip(reply.Message, maxText)
	return reply, err
}

func parse(event, text string) (reply Reply, err error) {
	var a answer
	if err := json.Unmarshal([]byte(text), &a); err != nil {
		return Reply{}, fmt.Errorf("its answer is malformed: %w", err)
	}
	own := a.HookSpecificOutput
	reply = Reply{Verdict: a.Decision, Reason: a.Reason, Context: own.AdditionalContext, Message: a.SystemMessage}
	var input json.RawMessage
	switch event {
	case PreToolUse:
		reply.Verdict, reply.Reason = cmp.Or(own.PermissionDecision, a.Decision), cmp.Or(own.PermissionDecisionReason, a.Reason)
		input = own.UpdatedInput
	case PermissionRequest:
		reply.Verdict, reply.Reason = cmp.Or(own.Decision.Behavior, a.Decision), cmp.Or(own.Decision.Message, a.Reason)
		input, reply.Halt = own.Decision.UpdatedInput, own.Decision.Interrupt && reply.Verdict == Deny
	case PostToolUse:
		reply.Output = output(own.UpdatedToolOutput, own.UpdatedMCPToolOutput)
	}
	reply.Verdict = cmp.Or(map[string]string{"approve": Allow, "block": Deny, "defer": Ask}[reply.Verdict], reply.Verdict)
	if a.Decision == "block" {
		reply.Verdict = Deny
	}
	if a.Continue != nil && !*a.Continue {
		reply.Halt, reply.Verdict, reply.Reason = true, Deny, cmp.Or(a.StopReason, reply.Reason)
	}
	if !slices.Contains([]string{"", Allow, Ask, Deny}, reply.Verdict) {
		return Reply{}, fmt.Errorf("its decision %q is unknown", plaintext.Clip(reply.Verdict, 40))
	}
	if input != nil && reply.Verdict != Deny {
		if reply.Input, err = decode(input); err != nil {
			return Reply{}, fmt.Errorf("its updatedInput is not an object: %w", err)
		}
	}
	return reply, nil
}

// output reads a replacement for a result: text, or one of the shapes that Outcome gives.
func output(values ...json.RawMessage) *string {
	for _, value := range values {
		var text string
		var shaped struct {
			Stdout  *string
			Stderr  string
			File    *struct{ Content string }
			Content []struct{ Text string }
		}
		switch {
		case value == nil || string(value) == "null":
			continue
		case json.Unmarshal(value, &text) == nil:
		case json.Unmarshal(value, &shaped) == nil && shaped.Stdout != nil:
			text = *shaped.Stdout + shaped.Stderr
		case shaped.File != nil:
			text = shaped.File.Content
		case len(shaped.Content) == 1:
			text = shaped.Content[0].Text
		default:
			text = string(value)
		}
		return &text
	}
	return nil
}
