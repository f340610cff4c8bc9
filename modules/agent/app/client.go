package app

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/lintel/lintel/contracts/protocol"
)

// client is the in-process protocol.Client.
type client struct {
	engine   *engine
	events   *mailbox
	handlers []protocol.Handler

	mu     sync.Mutex
	joined map[string]*thread
}

func newClient(e *engine) *client {
	c := &client{engine: e, events: newMailbox(), joined: map[string]*thread{}}
	c.handlers = slices.Concat(c.operations(), e.handlers)
	return c
}

func (c *client) Submit(ctx context.Context, method string, params, result any) error {
	handlers := c.handlers
	if id := protocol.ThreadOf(params); id != "" && find(handlers, method) < 0 {
		t, err := c.engine.thread(id)
		if err != nil {
			return err
		}
		gear, err := t.gearWith(ctx, protocol.Setup{Cwd: t.setup().Cwd}) // a turn may work in a folder of its own
		if err != nil {
			return err
		}
		handlers = gear.Handlers
	}
	return perform(ctx, handlers, method, params, result)
}

func find(handlers []protocol.Handler, method string) int {
	return slices.IndexFunc(handlers, func(h protocol.Handler) bool { return h.Method == method })
}

func perform(ctx context.Context, handlers []protocol.Handler, method string, params, result any) error {
	if i := find(handlers, method); i >= 0 {
		return handlers[i].Perform(ctx, params, result)
	}
	return protocol.Errorf(protocol.CodeNotFound, "there is no method %q", method)
}

func (c *client) Next(ctx context.Context) (protocol.Event, error) { return c.events.take(ctx) }

func (c *client) joiner(opening protocol.Opening) func(*thread) {
	return func(t *thread) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.joined[t.id] = t
		t.outlet.audience.join(c.events, !opening.Unattended)
	}
}

func (c *client) start(ctx context.Context, params protocol.ThreadStartParams) (protocol.ThreadResult, error) {
	t, err := c.engine.start(ctx, params, c.joiner(params.Opening))
	if err != nil {
		return protocol.ThreadResult{}, err
	}
	params.ExcludeTurns = true
	return c.opened(ctx, t, params.Opening)
}

func (c *client) resume(ctx context.Context, params protocol.ThreadResumeParams) (protocol.ThreadResult, error) {
	t, err := c.engine.resume(ctx, params.ThreadID, params.Opening, nil, c.joiner(params.Opening))
	if err != nil {
		return protocol.ThreadResult{}, err
	}
	return c.opened(ctx, t, params.Opening)
}

func (c *client) fork(ctx context.Context, params protocol.ThreadForkParams) (protocol.ThreadResult, error) {
	id := newID()
	if err := c.engine.store.Fork(params.ThreadID, params.LastTurnID, id); err != nil {
		return protocol.ThreadResult{}, err
	}
	t, err := c.engine.resume(ctx, id, params.Opening, &params.Descent, c.joiner(params.Opening))
	if err != nil {
		return protocol.ThreadResult{}, errors.Join(err, c.engine.store.Delete(id))
	}
	return c.opened(ctx, t, params.Opening)
}

func (c *client) opened(ctx context.Context, t *thread, opening protocol.Opening) (protocol.ThreadResult, error) {
	// A person takes a while to type, which is time to connect. A script's request follows at once.
	if gear, err := t.gear(ctx); err == nil && !opening.Unattended && t.outlet.current() == protocol.PhaseIdle {
		gear.Model.Warm(t.journal.request(gear.Setup))
	}
	info := t.info()
	if opening.ExcludeTurns {
		return protocol.ThreadResult{Thread: info}, nil
	}
	if opening.MaxItems > 0 {
		newest, err := c.engine.store.Turns(protocol.ThreadTurnsListParams{ThreadID: t.id, MaxItems: opening.MaxItems})
		info.Turns = newest.Data
		slices.Reverse(info.Turns)
		return protocol.ThreadResult{Thread: info}, err
	}
	stored, err := c.engine.store.Read(t.id, true)
	info.Turns = stored.Turns
	return protocol.ThreadResult{Thread: info}, err
}

func (c *client) leave(_ context.Context, ref protocol.ThreadRef) (protocol.Empty, error) {
	c.mu.Lock()
	t := c.joined[ref.ThreadID]
	delete(c.joined, ref.ThreadID)
	c.mu.Unlock()
	if t == nil {
		return protocol.Empty{}, nil
	}
	t.outlet.audience.leave(c.events)
	return protocol.Empty{}, c.engine.release(t.id)
}

func (c *client) Close() error {
	c.mu.Lock()
	ids := slices.Collect(maps.Keys(c.joined))
	c.mu.Unlock()
	var errs []error
	for _, id := range ids {
		_, err := c.leave(context.Background(), protocol.ThreadRef{ThreadID: id})
		errs = append(errs, err)
	}
	c.events.end(io.EOF)
	return errors.Join(errs...)
}
