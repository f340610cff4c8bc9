package adapters

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/mcp/domain"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// maxTries bounds how often a form is put to a person whose answers do not fit.
const maxTries = 3

// calls are a server's running calls. Their clocks stand still while it waits for a person.
type calls struct {
	mu      sync.Mutex
	running []*call
	asking  int
}

type call struct {
	ctx   context.Context
	turn  tools.Turn
	limit time.Duration
	clock *time.Timer
}

type callKey struct{}

func (c *calls) begin(ctx context.Context, turn tools.Turn, limit time.Duration) (context.Context, context.CancelCauseFunc) {
	this := &call{turn: turn, limit: limit}
	ctx, cancel := context.WithCancelCause(context.WithValue(ctx, callKey{}, this))
	c.mu.Lock()
	defer c.mu.Unlock()
	this.ctx, this.clock = ctx, time.AfterFunc(limit, func() {
		cancel(fmt.Errorf("no answer came within its tool_timeout_sec of %v, and the call may have had its effect", limit))
	})
	if c.running = append(c.running, this); c.asking > 0 {
		this.clock.Stop()
	}
	return ctx, func(cause error) {
		cancel(cause)
		c.mu.Lock()
		defer c.mu.Unlock()
		this.clock.Stop()
		c.running = slices.DeleteFunc(c.running, func(other *call) bool { return other == this })
	}
}

// pause stops the clocks, and finds the call that a question belongs to, if any. Before MCP 2026-07-28
// a question does not say, so the newest call has to do.
func (c *calls) pause(ctx context.Context) (cause *call, resume func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.asking++
	for _, cause = range c.running {
		cause.clock.Stop()
	}
	if known, ok := ctx.Value(callKey{}).(*call); ok {
		cause = known
	}
	return cause, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.asking--; c.asking == 0 {
			for _, each := range c.running {
				each.clock.Reset(each.limit)
			}
		}
	}
}

// elicit puts a server's question to the user.
func (l *link) elicit(ctx context.Context, request *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
	s, params := l.server, request.Params
	cause, resume := s.calls.pause(ctx)
	defer resume()
	turn, scope := s.pool.Host, l.life
	if cause != nil {
		turn, scope = cause.turn, cause.ctx
	}
	if on := turn.Granular.MCPElicitations; s.pool.NoQuestions || on != nil && !*on || turn.ApprovalPolicy == protocol.AskNever {
		return &sdk.ElicitResult{Action: "decline"}, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(scope, cancel)()

	form, err := domain.ParseForm(params.RequestedSchema)
	if err != nil {
		return nil, err
	}
	reason := fmt.Sprintf("The MCP server %s asks: %s", s.Name, plaintext.Clip(s.pool.Redact(params.Message), maxInstructions))
	question := protocol.Approval{Reason: reason, Questions: form.Questions()}
	if params.Mode == "url" {
		if !domain.IsWeb(params.URL) {
			return nil, errors.New("the URL is not one of the web")
		}
		// A URL that parses has one line, so it cannot close the fence.
		question.Text = "Open this address yourself, if you trust it:\n\n```\n" + params.URL + "\n```"
	}
	for range maxTries {
		answer := turn.Ask(ctx, question)
		if answer.Decision == protocol.Cancel || ctx.Err() != nil {
			break
		} else if !answer.Decision.Yes() {
			return &sdk.ElicitResult{Action: "decline"}, nil
		}
		content, err := form.Fill(answer.Answers)
		if err == nil {
			return &sdk.ElicitResult{Action: "accept", Content: content}, nil
		}
		question.Reason = fmt.Sprintf("%v. %s", err, reason)
	}
	return &sdk.ElicitResult{Action: "cancel"}, nil
}
