package app

import (
	"context"
	"errors"
	"io"
	"reflect"
	"sync"

	"github.com/lintel/lintel/contracts/protocol"
	server "github.com/lintel/lintel/modules/server/contract"
)

// client is one connection.
type client struct {
	hub      *hub
	identity string // the same over a client's connections
	name     string
	dialect  protocol.Dialect
	record   *record // nil for a client that cannot come back
	outbox   *outbox

	// sending is held from when events leave the outbox until they are sent, and over a reply.
	sending sync.Mutex

	mu    sync.Mutex
	rooms map[*room]bool // nil once the connection has ended
}

// is reports whether both are connections of one client, or both nil.
func (c *client) is(other *client) bool {
	return c == other || c != nil && other != nil && c.identity == other.identity
}

func (c *client) Submit(ctx context.Context, method string, params, result any) error {
	call := &call{client: c}
	defer call.finish()
	return call.submit(ctx, method, params, result)
}

func (c *client) Perform(ctx context.Context, request server.Request, reply func(any, error)) {
	call := &call{client: c}
	defer call.finish()
	perform := func(ctx context.Context) (any, error) {
		result := reflect.New(protocol.Operations[request.Method].Result).Interface()
		return result, call.submit(ctx, request.Method, request.Params, result)
	}
	var result any
	var err error
	if c.record == nil || repeatable(request.Method) {
		result, err = perform(ctx)
	} else {
		result, err = call.once(ctx, request, perform)
	}
	c.sending.Lock()
	defer c.sending.Unlock()
	reply(result, err)
}

func (c *client) Next(ctx context.Context) (protocol.Event, error) {
	for {
		if events := c.outbox.take(1); len(events) > 0 {
			return events[0], nil
		}
		if err := c.outbox.wait(ctx); err != nil {
			return protocol.Event{}, err
		}
	}
}

func (c *client) Stream(ctx context.Context, send func([]protocol.Event) error) (err error) {
	for err == nil {
		if err = c.outbox.wait(ctx); err == nil {
			c.sending.Lock()
			err = send(c.outbox.take(maxBatch))
			c.sending.Unlock()
		}
	}
	return err
}

// enter notes that the client is in a room, unless its connection has ended.
func (c *client) enter(r *room) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.rooms != nil {
		c.rooms[r] = true
	}
	return c.rooms != nil
}

func (c *client) leave(r *room) error {
	c.mu.Lock()
	delete(c.rooms, r)
	c.mu.Unlock()
	return r.leave(c, false)
}

func (c *client) Close() error { return c.end(false) }

func (c *client) Drop() {
	_ = c.end(c.record != nil) // nobody is left to tell
}

func (c *client) end(mayReturn bool) error {
	c.mu.Lock()
	rooms := c.rooms
	c.rooms = nil
	c.mu.Unlock()
	if rooms == nil {
		return nil
	}
	var errs []error
	for r := range rooms {
		errs = append(errs, r.leave(c, mayReturn))
	}
	c.outbox.end(io.EOF)
	c.outbox.discard("")
	c.hub.forget(c, mayReturn)
	return errors.Join(errs...)
}
