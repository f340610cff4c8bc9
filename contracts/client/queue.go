package client

import (
	"context"
	"sync"

	"github.com/lintel/lintel/contracts/protocol"
)

const maxUnread = 1 << 18

// queue holds events until they are read, so that answers never wait behind them.
type queue struct {
	mu     sync.Mutex
	events []protocol.Event
	err    error
	wake   chan struct{}
}

func newQueue() *queue { return &queue{wake: make(chan struct{}, 1)} }

func signal(wake chan struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

func (q *queue) put(event protocol.Event) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.err == nil {
		if q.events = append(q.events, event); len(q.events) == maxUnread {
			q.err = protocol.Errorf(protocol.CodeFailed, "%d events were left unread", maxUnread)
		}
	}
	signal(q.wake)
}

func (q *queue) end(err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.err = err
	signal(q.wake)
}

func (q *queue) take(ctx context.Context) (event protocol.Event, err error) {
	for {
		q.mu.Lock()
		found := len(q.events) > 0
		if found {
			event, q.events[0] = q.events[0], event
			q.events = q.events[1:]
		} else {
			err = q.err
		}
		q.mu.Unlock()
		if found || err != nil {
			return event, err
		}
		select {
		case <-q.wake:
		case <-ctx.Done():
			return event, ctx.Err()
		}
	}
}
