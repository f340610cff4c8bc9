package app

import (
	"context"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
)

// leases says whose the turns of a room are.
type leases struct {
	owner  *client            // of the running turn, or nil
	queued map[string]*client // by the id of each turn that has yet to start; nil for one that has left
}

// grant stands in the backlog for a LeaseChanged, which differs for each client.
type grant struct {
	lease    protocol.Lease
	identity string
}

func (g grant) seenBy(c *client) protocol.Lease {
	g.lease.Mine = g.identity == "" || g.identity == c.identity
	return g.lease
}

// The methods below up to start need mu.

func (r *room) grant() protocol.Event {
	g := grant{lease: protocol.Lease{Host: r.hub.host, RunID: r.live.Turn.ID, TraceID: r.live.Turn.TraceID}}
	if owner := r.leases.owner; owner != nil {
		g.identity, g.lease.Client, g.lease.Device = owner.identity, owner.name, owner.dialect.Device
	}
	return protocol.Event{ThreadID: r.id, TurnID: r.live.Turn.ID, Body: g}
}

// hand gives the running turn to c, or to nobody.
func (r *room) hand(c *client) {
	same := r.leases.owner.is(c)
	if r.leases.owner = c; !same {
		r.publish(r.grant())
	}
}

func (r *room) began(turnID string) {
	r.hand(r.leases.queued[turnID])
	delete(r.leases.queued, turnID)
}

func (r *room) finished(turnID string) {
	delete(r.leases.queued, turnID)
	if r.live.Turn == nil {
		r.leases.owner = nil
	}
}

// vacate ends the leases of a client that has left for good.
func (r *room) vacate(c *client) {
	for id, owner := range r.leases.queued {
		if owner.is(c) {
			r.leases.queued[id] = nil
		}
	}
	if r.leases.owner.is(c) {
		r.hand(nil)
	}
}

// refusal is the error for a client that acts on a turn of another.
func (r *room) refusal(c *client) error {
	owner := r.leases.owner
	if owner == nil || owner.is(c) {
		return nil
	}
	who := owner.name
	if owner.dialect.Device != "" {
		who += " on " + owner.dialect.Device
	}
	return protocol.Errorf(protocol.CodeConflict, "this turn belongs to %s; take it over first", who)
}

// nobodyToAsk reports whether the turn is that of a client that cannot ask, with no other here that can.
func (r *room) nobodyToAsk() bool {
	ownerHere := false
	for c, attended := range r.members {
		if attended {
			return false
		}
		ownerHere = ownerHere || c.is(r.leases.owner)
	}
	return ownerHere
}

// start performs an operation that starts or queues a turn, which is then c's. The turn is a part of the
// result. The caller holds acting, as do those of the methods below.
func (r *room) start(ctx context.Context, c *client, method string, params, result any, turn *protocol.Turn) (err error) {
	ended := r.during(func() { err = r.engine.Submit(ctx, method, params, result) })
	defer r.mu.Unlock()
	switch id := turn.ID; {
	case err != nil, slices.ContainsFunc(ended, func(over protocol.Turn) bool { return over.ID == id }):
	case r.live.Running(id):
		r.hand(c)
	default:
		r.leases.queued[id] = c
	}
	return err
}

// act performs an operation that only the owner of the running turn may.
func (r *room) act(ctx context.Context, c *client, method string, params, result any) error {
	r.catchUp()
	r.mu.Lock()
	err, turn := r.refusal(c), r.live.Turn
	if interrupt, ok := params.(protocol.TurnInterruptParams); ok && r.leases.queued[interrupt.TurnID].is(c) {
		err, turn = nil, nil
	}
	r.mu.Unlock()
	switch {
	case err != nil:
	case method == protocol.SubagentInterrupt.Method || method == protocol.SubagentClose.Method:
		// The subagent may be waiting behind a sibling's question, which must stay answerable.
		r.acting.Unlock()
		err = r.engine.Submit(ctx, method, params, result)
		r.acting.Lock()
	default:
		err = r.engine.Submit(ctx, method, params, result)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if err == nil && turn != nil && turn == r.live.Turn {
		r.hand(c)
	}
	return err
}

func (r *room) seize(c *client) (protocol.Lease, error) {
	r.catchUp()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.live.Turn == nil {
		return protocol.Lease{}, protocol.Errorf(protocol.CodeConflict, "no turn is running")
	}
	r.hand(c)
	return r.grant().Body.(grant).seenBy(c), nil
}

func (r *room) decline(approvalID string) {
	// It fails only if the question no longer waits.
	_, _ = protocol.Call(r.hub.ctx, r.engine, protocol.ApprovalAnswer, protocol.ApprovalAnswerParams{ThreadID: r.id, ApprovalID: approvalID, Answer: protocol.Nobody})
}
