package app

import (
	"cmp"
	"context"
	"errors"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/server/domain"
)

// call is one operation of a client, on its way to a room or straight to the engine.
type call struct {
	client *client
	held   []string
}

// hold keeps a thread's events from the client until it has the answer.
func (c *call) hold(threadID string) {
	c.held = append(c.held, threadID)
	c.client.outbox.hold(threadID, 1)
}

func (c *call) finish() {
	for _, id := range c.held {
		c.client.outbox.hold(id, -1)
	}
}

func (c *call) submit(ctx context.Context, method string, params, result any) (err error) {
	h := c.client.hub
	if opened, ok := result.(*protocol.ThreadResult); ok {
		switch p := params.(type) {
		case protocol.ThreadStartParams:
			p.Opening = domain.Anchored(p.Opening, c.client.dialect.Cwd)
			p.Cwd = cmp.Or(p.Cwd, c.client.dialect.Cwd)
			opened.Thread, err = h.open(ctx, arrival{call: c, Opening: p.Opening}, method, p)
			return err
		case protocol.ThreadForkParams:
			p.Opening = domain.Anchored(p.Opening, c.client.dialect.Cwd)
			p.Setup = h.force(p.ThreadID, p.Setup)
			opened.Thread, err = h.open(ctx, arrival{call: c, Opening: p.Opening}, method, p)
			return err
		case protocol.ThreadResumeParams:
			p.Opening = domain.Anchored(p.Opening, c.client.dialect.Cwd)
			p.Setup = h.force(p.ThreadID, p.Setup)
			opened.Thread, err = h.resume(ctx, arrival{call: c, Opening: p.Opening}, p.ThreadID)
			return err
		}
	}
	switch p := params.(type) {
	case protocol.ThreadRejoinParams:
		return h.rejoin(ctx, c, p)
	case protocol.ReviewStartParams:
		if p.Delivery == "detached" {
			return c.detach(ctx, p, result)
		}
	}

	id := protocol.ThreadOf(params)
	if r := h.room(id); r != nil && method == protocol.ThreadLeave.Method {
		return c.client.leave(r)
	}
	if perform := c.ordered(ctx, method, params, result); perform != nil {
		if r := h.enter(id); r != nil {
			defer r.acting.Unlock()
			return perform(r)
		}
	}
	if method == protocol.LeaseTake.Method {
		return protocol.Errorf(protocol.CodeNotFound, "no thread %q is open", id)
	}
	return h.engine.Submit(ctx, method, domain.Placed(params, c.client.dialect.Cwd), result)
}

// detach starts a review in a new thread, which needs a room before its first event.
func (c *call) detach(ctx context.Context, params protocol.ReviewStartParams, result any) error {
	h := c.client.hub
	source, err := protocol.Call(ctx, h.engine, protocol.ThreadRead, protocol.ThreadReadParams{ThreadID: params.ThreadID})
	if err != nil {
		return err
	}
	if source.Thread.WorktreeOf != "" {
		return protocol.Errorf(protocol.CodeInvalid, "a thread in a worktree is reviewed inline, under its own settings")
	}
	opening := protocol.Opening{Setup: source.Thread.Setup, AddDirs: source.Thread.AddDirs}
	thread, err := h.open(ctx, arrival{call: c, Opening: opening}, protocol.ThreadStart.Method, protocol.ThreadStartParams{Opening: opening, Ephemeral: source.Thread.Ephemeral})
	if err != nil {
		return err
	}
	params.ThreadID, params.Delivery = thread.ID, ""
	if err = c.submit(ctx, protocol.ReviewStart.Method, params, result); err != nil {
		err = errors.Join(err, c.submit(ctx, protocol.ThreadLeave.Method, protocol.ThreadRef{ThreadID: thread.ID}, new(protocol.Empty)))
		c.client.outbox.discard(thread.ID)
	}
	return err
}

// ordered gives the way in which a room performs an operation, or nil if it is none of a room's business.
func (c *call) ordered(ctx context.Context, method string, params, result any) func(*room) error {
	starting := func(turn *protocol.Turn) func(*room) error {
		return func(r *room) error {
			c.hold(r.id)
			return r.start(ctx, c.client, method, params, result, turn)
		}
	}
	switch result := result.(type) {
	case *protocol.TurnResult:
		return starting(&result.Turn)
	case *protocol.ReviewStartResult:
		return starting(&result.Turn)
	case *protocol.Lease:
		return func(r *room) (err error) {
			*result, err = r.seize(c.client)
			return err
		}
	}
	switch method {
	case protocol.TurnSteer.Method, protocol.TurnInterrupt.Method, protocol.ApprovalAnswer.Method, protocol.ThreadSetupSet.Method,
		protocol.JobStop.Method, protocol.SubagentInterrupt.Method, protocol.SubagentClose.Method, protocol.GoalSet.Method, protocol.GoalClear.Method:
		return func(r *room) error { return r.act(ctx, c.client, method, params, result) }
	case protocol.ThreadRevert.Method, protocol.ThreadUndo.Method:
		// No client joins while turns are taken back.
		return func(r *room) error { return r.engine.Submit(ctx, method, params, result) }
	case protocol.ThreadDelete.Method:
		return func(r *room) error {
			if err := r.releaseIfDeserted(); err != nil {
				return err
			}
			return r.hub.engine.Submit(ctx, method, params, result)
		}
	}
	return nil
}
