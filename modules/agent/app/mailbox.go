package app

import (
	"context"
	"sync"

	"github.com/lintel/lintel/contracts/protocol"
)

// maxBacklog is how many events a client may fall behind before it is cut off.
const maxBacklog = 1 << 18

// mailbox queues events for one client, so that a slow client never holds up a turn.
type mailbox struct {
	mu     sync.Mutex
	events []protocol.Event
	err    error
	wake   chan struct{}
}

func newMailbox() *mailbox { return &mailbox{wake: make(chan struct{}, 1)} }

func (m *mailbox) put(event protocol.Event) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.err != nil:
	case len(m.events) == maxBacklog:
		m.err = protocol.Errorf(protocol.CodeFailed, "this client fell %d events behind", maxBacklog)
	default:
		m.events = append(m.events, event)
	}
	m.signal()
}

// end makes take return err once the queued events are gone.
func (m *mailbox) end(err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.err = err
	m.signal()
}

func (m *mailbox) signal() {
	select {
	case m.wake <- struct{}{}:
	default:
	}
}

func (m *mailbox) take(ctx context.Context) (protocol.Event, error) {
	for {
		if event, ok, err := m.poll(); ok || err != nil {
			return event, err
		}
		select {
		case <-m.wake:
		case <-ctx.Done():
			return protocol.Event{}, ctx.Err()
		}
	}
}

func (m *mailbox) poll() (event protocol.Event, ok bool, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.events) == 0 {
		return event, false, m.err
	}
	event, m.events[0] = m.events[0], event
	m.events = m.events[1:]
	return event, true, nil
}
