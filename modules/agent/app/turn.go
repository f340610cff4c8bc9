package app

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	agent "github.com/lintel/lintel/modules/agent/contract"
	"github.com/lintel/lintel/modules/agent/domain"
	model "github.com/lintel/lintel/modules/model/contract"
	patch "github.com/lintel/lintel/modules/patch/contract"
	prompt "github.com/lintel/lintel/modules/prompt/contract"
	storage "github.com/lintel/lintel/modules/storage/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

var errInterrupted = errors.New("the turn was interrupted")

// settleGrace bounds the architecture check of a turn that was cut short.
const settleGrace = 3 * time.Second

// turn is the loop: ask the model, run its calls, and again, until it has no more and the gate agrees.
type turn struct {
	id      string
	header  storage.Header
	kit     agent.Kit
	journal *journal
	events  *events
	scope   tools.Turn
	cancel  context.CancelCauseFunc
	done    chan struct{}

	result protocol.Turn
}

func newTurn(t *thread, cancel context.CancelCauseFunc) *turn {
	id, info := newID(), t.header.Thread
	out := &events{threadID: info.ID, turnID: id, log: t.journal.log, audience: t.audience, fail: cancel, phase: protocol.PhaseIdle}
	return &turn{
		id: id, header: t.header, kit: t.kit, journal: t.journal, events: out, cancel: cancel, done: make(chan struct{}),
		scope:  tools.Turn{ID: id, ThreadID: info.ID, Setup: info.Setup, Emit: out.emit, Ask: out.ask, Changing: func(context.Context, patch.Plan) func() { return func() {} }},
		result: protocol.Turn{ID: id, Status: protocol.TurnInProgress},
	}
}

func (t *turn) run(ctx context.Context, input []protocol.Input, message *protocol.Message) protocol.Turn {
	defer t.cancel(nil)
	t.check(t.events.record(storage.Record{Turn: &t.result}))
	t.events.emit(protocol.TurnStarted{Turn: t.result})
	t.events.move(protocol.PhaseProcessingInput)
	t.notify()
	t.add(message)
	t.events.item(protocol.UserMessage{Content: input})

	for sentBack := 0; ctx.Err() == nil; {
		t.events.move(protocol.PhaseProcessingInput)
		calls := t.step(ctx)
		if len(calls) > 0 {
			t.dispatch(ctx, calls)
			continue
		}
		if ctx.Err() != nil {
			break
		}
		check := t.settle(ctx, t.scope)
		if len(check.Violations) == 0 || sentBack == domain.MaxSendBacks {
			return t.finish(context.Cause(ctx))
		}
		sentBack++
		t.add(domain.SendBack(check))
	}

	// What a turn changed before it was cut short is still reported, with no more questions.
	grace, stop := context.WithTimeout(context.WithoutCancel(ctx), settleGrace)
	defer stop()
	scope := t.scope
	scope.Ask = func(context.Context, protocol.Approval) protocol.Answer { return nobody }
	t.settle(grace, scope)
	return t.finish(context.Cause(ctx))
}

// step asks the model once, and returns the calls in its reply.
func (t *turn) step(ctx context.Context) []protocol.ToolCall {
	t.events.move(protocol.PhaseAwaitingModel)
	stream := &stream{events: t.events}
	request := model.Request{ThreadID: t.header.Thread.ID, System: t.header.System, Tools: t.header.Tools, History: t.journal.history}
	reply, err := t.kit.Model.Stream(ctx, request, stream.observe)
	if err != nil {
		stream.abandon()
		t.check(err)
		return nil
	}
	if reply.Message.Text != "" || len(reply.Message.Calls) > 0 {
		t.add(reply.Message)
	}
	stream.complete(reply.Message)

	t.result.Usage = t.result.Usage.Add(reply.Usage)
	t.journal.usage = t.journal.usage.Add(reply.Usage)
	t.events.emit(protocol.UsageUpdated{TokenUsage: protocol.TokenUsage{Total: t.journal.usage, Last: reply.Usage, ModelContextWindow: t.kit.Model.Info().ContextWindow}})
	if reply.Cut && len(reply.Message.Calls) == 0 {
		t.events.emit(protocol.Warning{Message: "The reply stops short: the model reached its output limit."})
	}
	return reply.Message.Calls
}

func (t *turn) dispatch(ctx context.Context, calls []protocol.ToolCall) {
	t.events.move(protocol.PhaseSchedulingTools)
	for result := range t.kit.Tools.Run(ctx, t.scope, calls) {
		t.add(result)
	}
	t.events.move(protocol.PhaseAggregatingResults)
}

func (t *turn) notify() {
	sections := t.kit.Prompt(prompt.Situation{Setup: t.scope.Setup, Now: time.Now()})
	for _, notice := range domain.Notices(t.journal.history, sections) {
		t.add(notice)
	}
}

func (t *turn) settle(ctx context.Context, scope tools.Turn) protocol.ArchitectureCheck {
	t.events.move(protocol.PhaseCompleting)
	check := t.kit.Settle(ctx, scope)
	t.result.Architecture = nil
	if !reflect.ValueOf(check).IsZero() {
		t.events.item(check)
	}
	if len(check.Violations) > 0 || len(check.Unapproved) > 0 || check.Unchecked != "" {
		t.result.Architecture = &check
	}
	return check
}

func (t *turn) finish(cause error) protocol.Turn {
	t.conclude(cause)
	if err := cmp.Or(t.events.record(storage.Record{Turn: &t.result}), t.journal.log.Sync()); err != nil && t.result.Error == nil {
		t.conclude(err)
	}
	if t.result.Error != nil {
		t.events.move(protocol.PhaseError)
	}
	t.events.move(protocol.PhaseIdle)
	return t.result
}

func (t *turn) conclude(cause error) {
	switch {
	case cause == nil:
		t.result.Status = protocol.TurnDone
	case errors.Is(cause, errInterrupted):
		t.result.Status = protocol.TurnInterrupted
	default:
		t.result.Status = protocol.TurnFailed
		t.result.Error = &protocol.Error{Code: protocol.CodeFailed, Message: cause.Error()}
	}
}

func (t *turn) add(message *protocol.Message) { t.check(t.journal.add(t.id, message)) }

// check ends the turn on an error. The first cause stands.
func (t *turn) check(err error) {
	if err != nil {
		t.cancel(err)
	}
}
