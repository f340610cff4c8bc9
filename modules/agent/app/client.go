package app

import (
	"context"
	"io"
	"sync"

	"github.com/lintel/lintel/contracts/protocol"
)

// client is the in-process protocol.Client.
type client struct {
	engine *engine
	events *mailbox

	mu     sync.Mutex
	joined []*thread
}

func (c *client) Submit(ctx context.Context, method string, params, result any) error {
	perform := handlers[method]
	if perform == nil {
		return protocol.Errorf(protocol.CodeNotFound, "there is no method %q", method)
	}
	return perform(ctx, c, params, result)
}

func (c *client) Next(ctx context.Context) (protocol.Event, error) { return c.events.take(ctx) }

func (c *client) join(t *thread, unattended bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.joined = append(c.joined, t)
	t.audience.join(c.events, !unattended)
}

func (c *client) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, t := range c.joined {
		t.audience.leave(c.events)
	}
	c.joined = nil
	c.events.end(io.EOF)
	return nil
}
