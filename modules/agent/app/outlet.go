package app

import (
	"context"
	"sync"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/agent/domain"
	storage "github.com/lintel/lintel/modules/storage/contract"
)

// outlet is a thread's one way out. It holds the phase, and logs what is complete before any client
// hears of it. It is safe for concurrent use.
type outlet struct {
	threadID string
	journal  *journal
	audience *audience
	// above, if set, takes a subagent's questions in place of the audience.
	above func(context.Context, protocol.Approval) protocol.Answer

	mu    sync.Mutex
	turn  running // the zero value between turns
	phase protocol.Phase
	// asking counts the turn's open questions. Meanwhile its moves are put off, and then is the last.
	asking int
	then   protocol.Phase
}

// running is what the outlet knows of a turn.
type running struct {
	id  string
	end context.CancelCauseFunc
}

func (o *outlet) follow(turn running) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.turn = turn
}

func (o *outlet) current() protocol.Phase {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.phase
}

func (o *outlet) emit(body protocol.EventBody) {
	o.mu.Lock()
	defer o.mu.Unlock()
	var err error
	switch body := body.(type) {
	case protocol.PhaseChanged:
		if o.then = body.Phase; o.asking == 0 {
			o.move(body.Phase)
		}
		return
	case protocol.ItemCompleted:
		err = o.journal.record(o.turn.id, storage.Record{Item: &body.Item})
	case protocol.Judged:
		err = o.journal.record(o.turn.id, storage.Record{Judged: &body})
	}
	if err != nil {
		o.fail(err)
		return
	}
	o.publish(o.turn.id, body)
}

func (o *outlet) publish(turnID string, body protocol.EventBody) {
	o.audience.publish(protocol.Event{ThreadID: o.threadID, TurnID: turnID, Body: body})
}

func (o *outlet) fail(err error) {
	if o.turn.end != nil {
		o.turn.end(err)
	}
}

func (o *outlet) move(to protocol.Phase) {
	if to == o.phase {
		return
	}
	if err := domain.CheckMove(o.phase, to); err != nil {
		o.fail(err)
		return
	}
	o.phase = to
	o.publish(o.turn.id, protocol.PhaseChanged{Phase: to})
}

func (o *outlet) enter(phase protocol.Phase) { o.emit(protocol.PhaseChanged{Phase: phase}) }

// item publishes an item that is complete from its start.
func (o *outlet) item(body protocol.ItemBody) {
	item := protocol.Item{ID: newID(), Body: body}
	o.emit(protocol.ItemStarted{Item: item})
	o.emit(protocol.ItemCompleted{Item: item})
}

// ask puts a question that holds up the running turn, and aside one that comes from outside any.
func (o *outlet) ask(ctx context.Context, q protocol.Approval) protocol.Answer {
	return o.put(ctx, q, true)
}

func (o *outlet) aside(ctx context.Context, q protocol.Approval) protocol.Answer {
	return o.put(ctx, q, false)
}

func (o *outlet) put(ctx context.Context, question protocol.Approval, holds bool) protocol.Answer {
	if o.above != nil {
		return o.above(ctx, question)
	}
	question.ID = newID()
	o.mu.Lock()
	turn := o.turn
	request := protocol.Event{ThreadID: o.threadID, TurnID: turn.id, Body: protocol.ApprovalRequested(question)}
	holds = holds && o.audience.attends() && (o.asking > 0 || domain.CheckMove(o.phase, protocol.PhaseAwaitingPermission) == nil)
	if holds {
		if o.asking++; o.asking == 1 {
			o.then = o.phase
			o.move(protocol.PhaseAwaitingPermission)
		}
	}
	o.mu.Unlock()

	answer := o.audience.ask(ctx, question.ID, request)

	o.mu.Lock()
	defer o.mu.Unlock()
	if holds {
		if o.asking--; o.asking == 0 {
			o.move(o.then)
		}
	}
	if answer.Decision == protocol.Cancel && ctx.Err() == nil && turn.end != nil {
		turn.end(errInterrupted)
	}
	return answer
}
