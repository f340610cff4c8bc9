package app_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lintel/lintel/contracts/protocol"
	compact "github.com/lintel/lintel/modules/compact/contract"
	"github.com/lintel/lintel/modules/compact/domain"
	model "github.com/lintel/lintel/modules/model/contract"
)

type history = []*protocol.Message

// standIn is a model that refuses what does not fit, and whose summaries say nothing of use.
type standIn struct {
	model.Model
	window int
	// real, if set, is the window that it has in truth.
	real int
	// answers are given before any summary; a nil one is a failure.
	answers []*model.Reply
	native  *protocol.Native
	asked   []model.Request
}

func (s *standIn) Info() protocol.Model { return protocol.Model{ContextWindow: s.window} }

func (s *standIn) Compact(context.Context, model.Request) (model.Reply, error) {
	if s.native == nil {
		return model.Reply{}, errors.ErrUnsupported
	}
	return model.Reply{Message: &protocol.Message{Native: s.native}}, nil
}

func (s *standIn) Stream(ctx context.Context, req model.Request, _ func(model.Progress)) (model.Reply, error) {
	s.asked = append(s.asked, req)
	if err := errors.Join(ctx.Err(), wellFormed(req.History)); err != nil {
		return model.Reply{}, err
	}
	if n := tokens(req) + req.MaxOutput; n > s.window || s.real > 0 && n > s.real {
		return model.Reply{}, model.ErrOverflow
	}
	if len(s.answers) == 0 {
		return model.Reply{Message: say("Things happened.")}, nil
	}
	answer := s.answers[0]
	if s.answers = s.answers[1:]; answer == nil {
		return model.Reply{}, errors.New("the service is down")
	}
	return *answer, nil
}

// need has 2,000 tokens of system prompt.
func (s *standIn) need(cause compact.Cause, turn int, h history) compact.Need {
	return compact.Need{Cause: cause, Model: s, Turn: turn, Request: model.Request{System: words(2000), History: h}}
}

func tokens(req model.Request) int { return domain.Fixed(req) + domain.Sizes{}.Of(req.History...) }

func wellFormed(h history) error {
	var open []string
	for i, m := range h {
		switch {
		case !utf8.ValidString(m.Text):
			return fmt.Errorf("message %d is not UTF-8", i)
		case m.Role == protocol.RoleTool && (len(open) == 0 || open[0] != m.CallID):
			return fmt.Errorf("message %d answers no call", i)
		case m.Role == protocol.RoleTool:
			open = open[1:]
		case len(open) > 0:
			return fmt.Errorf("message %d comes before the results of %v", i, open)
		}
		for _, call := range m.Calls {
			if open = append(open, call.ID); !json.Valid([]byte(call.Arguments)) {
				return fmt.Errorf("message %d has broken arguments", i)
			}
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("no results for %v", open)
	}
	return nil
}

func words(tokens int) string { return strings.Repeat("abc ", tokens) }

func user(text string) *protocol.Message {
	return &protocol.Message{Role: protocol.RoleUser, Text: text}
}

func say(text string) *protocol.Message {
	return &protocol.Message{Role: protocol.RoleAssistant, Text: text}
}

func notice(topic, text string) *protocol.Message {
	return &protocol.Message{Role: protocol.RoleNotice, Topic: topic, Text: text}
}

// batch is a signed reply with a call for each result.
func batch(results ...protocol.Message) history {
	h := history{{Role: protocol.RoleAssistant, Native: &protocol.Native{Model: "signed"}}}
	for i, result := range results {
		result.Role, result.CallID = protocol.RoleTool, fmt.Sprint("call", i)
		h[0].Calls = append(h[0].Calls, protocol.ToolCall{ID: result.CallID, Name: "read_file", Arguments: "{}"})
		h = append(h, &result)
	}
	return h
}

func batches(n, tokens int) (h history) {
	for range n {
		h = append(h, batch(protocol.Message{Text: words(tokens)})...)
	}
	return h
}

func task(steps ...history) history {
	return append(history{user("Do it.")}, slices.Concat(steps...)...)
}

func texts(h history) string {
	var all []string
	for _, m := range h {
		all = append(all, m.Text)
	}
	return strings.Join(all, "\n")
}

func quiet(protocol.ContextCompaction) {}
