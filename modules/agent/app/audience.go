package app

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/lintel/lintel/contracts/protocol"
)

// audience is the clients of one thread, and the questions that wait for them.
type audience struct {
	mu        sync.Mutex
	attended  map[*mailbox]bool // whether each client can ask a person
	questions map[string]question
}

type question struct {
	request protocol.Event
	answer  chan protocol.Answer
}

func newAudience() *audience {
	return &audience{attended: map[*mailbox]bool{}, questions: map[string]question{}}
}

// join also tells the newcomer of the questions that wait.
func (a *audience) join(m *mailbox, attended bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if _, known := a.attended[m]; !known {
		for _, id := range slices.Sorted(maps.Keys(a.questions)) {
			m.put(a.questions[id].request)
		}
	}
	a.attended[m] = attended
}

func (a *audience) leave(m *mailbox) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.attended, m)
	if !a.anyone() {
		for id := range a.questions {
			a.resolve(id, protocol.Nobody)
		}
	}
}

func (a *audience) empty() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.attended) == 0
}

// attends reports whether a person can be asked.
func (a *audience) attends() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.anyone()
}

func (a *audience) anyone() bool {
	return slices.Contains(slices.Collect(maps.Values(a.attended)), true)
}

func (a *audience) publish(event protocol.Event) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.send(event)
}

func (a *audience) send(event protocol.Event) {
	for m := range a.attended {
		m.put(event)
	}
}

// ask publishes a request, if somebody can answer it, and waits for the one answer.
func (a *audience) ask(ctx context.Context, id string, request protocol.Event) protocol.Answer {
	q := question{request, make(chan protocol.Answer, 1)}
	a.mu.Lock()
	if !a.anyone() || ctx.Err() != nil {
		a.mu.Unlock()
		return protocol.Nobody
	}
	a.questions[id] = q
	a.send(request)
	a.mu.Unlock()

	defer context.AfterFunc(ctx, func() {
		a.answer(id, protocol.Answer{Decision: protocol.Cancel, Reason: "the question was withdrawn"})
	})()
	return <-q.answer
}

// answer reports whether the question was still waiting.
func (a *audience) answer(id string, answer protocol.Answer) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.resolve(id, answer)
}

func (a *audience) resolve(id string, answer protocol.Answer) bool {
	q, ok := a.questions[id]
	if ok {
		delete(a.questions, id)
		q.request.Body = protocol.ApprovalResolved{ApprovalID: id, Answer: answer}
		a.send(q.request)
		q.answer <- answer
	}
	return ok
}
