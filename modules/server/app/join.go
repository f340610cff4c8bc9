package app

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
)

// arrival is a client's wish to join a thread.
type arrival struct {
	*call
	protocol.Opening
	// snapshot sends the thread's state as an event, for a client that had joined it before.
	snapshot bool
}

// force leaves an open thread alone, whose clients may have chosen another setup since.
func (h *hub) force(threadID string, asked protocol.Setup) protocol.Setup {
	if h.room(threadID) != nil {
		return asked
	}
	return protocol.Amend(h.forced(), asked)
}

// open performs an operation that opens a thread, and makes its room.
func (h *hub) open(ctx context.Context, a arrival, method string, params any) (protocol.Thread, error) {
	engine := h.connect()
	var result protocol.ThreadResult
	if err := engine.Submit(ctx, method, params, &result); err != nil {
		return result.Thread, errors.Join(err, engine.Close())
	}
	thread := result.Thread
	if thread.Phase != protocol.PhaseIdle && (a.ExcludeTurns || a.MaxItems > 0) {
		// An extension of the engine is running a turn here, and the room must know all of it.
		read, err := protocol.Call(ctx, engine, protocol.ThreadRead, protocol.ThreadReadParams{ThreadID: thread.ID, IncludeTurns: true})
		if err != nil {
			return thread, errors.Join(err, engine.Close())
		}
		thread.Turns = read.Thread.Turns
	}

	r := newRoom(h, engine, thread, !a.Unattended)
	r.acting.Lock()
	defer r.acting.Unlock()
	admitted, err := h.admit(r)
	if err == nil && !admitted {
		thread, err = h.resume(ctx, a, thread.ID)
	}
	if !admitted {
		return thread, errors.Join(err, engine.Close())
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.open()
	return r.welcome(a, r.live.State(result.Thread, nil, a.MaxItems)), nil
}

func (h *hub) resume(ctx context.Context, a arrival, threadID string) (protocol.Thread, error) {
	params := protocol.ThreadResumeParams{ThreadID: threadID, Opening: a.Opening}
	r := h.enter(threadID)
	if r == nil {
		return h.open(ctx, a, protocol.ThreadResume.Method, params)
	}
	defer r.acting.Unlock()
	if err := r.mayAmend(a.client, a.Opening); err != nil {
		return protocol.Thread{}, err
	}

	params.Unattended = a.Unattended && !r.attended
	if a.MaxItems > 0 {
		params.MaxItems = max(a.MaxItems+1, a.MaxItems) // one may be logged and not yet announced
	}
	var stored protocol.ThreadResult
	var err error
	ended := r.during(func() { stored, err = protocol.Call(ctx, r.engine, protocol.ThreadResume, params) })
	defer r.mu.Unlock()
	if err != nil {
		return protocol.Thread{}, err
	}
	r.attended = !params.Unattended
	thread := r.live.State(stored.Thread, ended, a.MaxItems)
	if _, here := r.members[a.client]; here && a.ExcludeTurns {
		r.members[a.client] = !a.Unattended
		return thread, nil
	}
	return r.welcome(a, thread), nil
}

// mayAmend refuses what an open thread cannot take on, and keeps an observer from changing what a running
// turn may do by the way in which it joins.
func (r *room) mayAmend(c *client, opening protocol.Opening) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	thread, change := r.live.Thread, opening.Setup
	adds, drops := !subset(opening.AddDirs, thread.AddDirs), opening.AddDirs != nil && !opening.KeepDirs && !subset(thread.AddDirs, opening.AddDirs)
	if adds || drops || opening.Worktree && thread.WorktreeOf == "" {
		return protocol.Errorf(protocol.CodeConflict, "the thread is open, so it cannot move to a worktree or change its added folders; fork it")
	}
	change.Cwd, change.Model, change.Effort = "", "", ""
	if reflect.DeepEqual(protocol.Amend(thread.Setup, change), thread.Setup) {
		return nil
	}
	return r.refusal(c)
}

func subset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(one string) bool { return !slices.Contains(all, one) })
}

// welcome makes a member of a client that is given this state. It needs mu.
func (r *room) welcome(a arrival, thread protocol.Thread) protocol.Thread {
	if !r.seat(a) {
		return thread
	}
	if a.snapshot {
		r.send(a.client, protocol.Event{ThreadID: r.id, Body: protocol.Snapshot{Thread: thread}})
	}
	news, questions := r.live.Standing()
	if r.leases.owner != nil {
		news = append(news, r.grant())
	}
	for _, event := range slices.Concat(news, questions) {
		r.send(a.client, event)
	}
	r.send(a.client, protocol.Event{ThreadID: r.id, Seq: r.backlog.Last, Body: protocol.Synced{}})
	return thread
}

// seat starts a client's events of this thread afresh, unless its connection has ended. It needs mu.
func (r *room) seat(a arrival) bool {
	if !a.client.enter(r) {
		r.expire()
		return false
	}
	r.members[a.client] = !a.Unattended
	a.hold(r.id)
	a.client.outbox.discard(r.id)
	return true
}

func (h *hub) rejoin(ctx context.Context, c *call, params protocol.ThreadRejoinParams) error {
	a := arrival{call: c, Opening: protocol.Opening{Unattended: params.Unattended, MaxItems: params.MaxItems}, snapshot: true}
	if r := h.enter(params.ThreadID); r != nil {
		replayed := (r.attended || a.Unattended) && r.replay(a, params.AfterSeq)
		if r.acting.Unlock(); replayed {
			return nil
		}
	}
	_, err := h.resume(ctx, a, params.ThreadID)
	return err
}

func (r *room) replay(a arrival, after int64) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	missed, whole := r.backlog.After(after)
	if whole && r.seat(a) {
		for _, event := range missed {
			r.send(a.client, event)
		}
	}
	return whole
}

// leave takes a client out of the room. One that may return keeps its leases, and the room waits for it.
func (r *room) leave(c *client, mayReturn bool) error {
	r.acting.Lock()
	defer r.acting.Unlock()
	if r.released {
		return nil
	}
	r.mu.Lock()
	delete(r.members, c)
	if !mayReturn {
		r.vacate(c)
	}
	r.expire()
	r.mu.Unlock()
	if mayReturn {
		return nil
	}
	return r.releaseIfDeserted()
}
