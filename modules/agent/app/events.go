package app

import (
	"context"
	"sync"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/agent/domain"
	storage "github.com/lintel/lintel/modules/storage/contract"
)

// events is a turn's one way out. It holds the phase, and logs what is complete before any client
// hears of it. It is safe for concurrent use.
type events struct {
	threadID, turnID string
	log              storage.Log
	audience         *audience
	fail             context.CancelCauseFunc

	mu    sync.Mutex
	phase protocol.Phase
}

func (e *events) emit(body protocol.EventBody) {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch body := body.(type) {
	case protocol.PhaseChanged:
		if body.Phase == e.phase {
			return
		}
		if err := domain.CheckMove(e.phase, body.Phase); err != nil {
			e.fail(err)
			return
		}
		e.phase = body.Phase
	case protocol.ItemCompleted:
		if err := e.record(storage.Record{Item: &body.Item}); err != nil {
			e.fail(err)
			return
		}
	}
	e.audience.publish(protocol.Event{ThreadID: e.threadID, TurnID: e.turnID, Body: body})
}

func (e *events) record(record storage.Record) error {
	record.Time, record.TurnID = time.Now(), e.turnID
	return e.log.Append(record)
}

func (e *events) move(phase protocol.Phase) { e.emit(protocol.PhaseChanged{Phase: phase}) }

// item publishes an item that is complete from its start.
func (e *events) item(body protocol.ItemBody) {
	item := protocol.Item{ID: newID(), Body: body}
	e.emit(protocol.ItemStarted{Item: item})
	e.emit(protocol.ItemCompleted{Item: item})
}

// ask puts a question to the user, and returns to the phase that it came from.
func (e *events) ask(ctx context.Context, question protocol.Approval) protocol.Answer {
	question.ID = newID()
	var from protocol.Phase
	answer := e.audience.ask(ctx, question.ID, func() {
		e.mu.Lock()
		from = e.phase
		e.mu.Unlock()
		e.move(protocol.PhaseAwaitingPermission)
		e.emit(protocol.ApprovalRequested(question))
	})
	if from != "" {
		e.emit(protocol.ApprovalResolved{ApprovalID: question.ID, Answer: answer})
		e.move(from)
	}
	if answer.Decision == protocol.Cancel {
		e.fail(errInterrupted)
	}
	return answer
}
