package app

import (
	"context"
	"sync"

	"github.com/lintel/lintel/contracts/protocol"
)

var nobody = protocol.Answer{Decision: protocol.Decline, Reason: "nobody can be asked in this run"}

// audience is the clients of one thread, and the questions that wait for them.
type audience struct {
	mu        sync.Mutex
	attended  map[*mailbox]bool // whether each client can ask a person
	questions map[string]chan protocol.Answer
}

func newAudience() *audience {
	return &audience{attended: map[*mailbox]bool{}, questions: map[string]chan protocol.Answer{}}
}

func (a *audience) join(m *mailbox, attended bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.attended[m] = attended
}

func (a *audience) leave(m *mailbox) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.attended, m)
	if !a.anyone() {
		for id := range a.questions {
			a.resolve(id, nobody)
		}
	}
}

func (a *audience) anyone() bool {
	for _, attended := range a.attended {
		if attended {
			return true
		}
	}
	return false
}

func (a *audience) publish(event protocol.Event) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for m := range a.attended {
		m.put(event)
	}
}

// ask waits for the one answer to a question. It calls announce only if somebody can answer.
func (a *audience) ask(ctx context.Context, id string, announce func()) protocol.Answer {
	answers := make(chan protocol.Answer, 1)
	a.mu.Lock()
	if !a.anyone() || ctx.Err() != nil {
		a.mu.Unlock()
		return nobody
	}
	a.questions[id] = answers
	a.mu.Unlock()

	announce()
	defer context.AfterFunc(ctx, func() {
		a.answer(id, protocol.Answer{Decision: protocol.Cancel, Reason: "the turn was interrupted"})
	})()
	return <-answers
}

// answer reports whether the question was still waiting.
func (a *audience) answer(id string, answer protocol.Answer) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.resolve(id, answer)
}

func (a *audience) resolve(id string, answer protocol.Answer) bool {
	answers, ok := a.questions[id]
	if ok {
		answers <- answer
		delete(a.questions, id)
	}
	return ok
}
