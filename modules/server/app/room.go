package app

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/server/domain"
)

// linger is how long an idle thread stays open for a client that may come back.
const linger = time.Minute

// room is one open thread. It is the engine's client for that thread, and passes its events on.
type room struct {
	hub    *hub
	id     string
	engine protocol.Client
	done   chan struct{} // closed when the engine's events have ended

	// acting orders the operations that depend on who is here and who owns the turn. It is taken before
	// mu, and events flow while it is held.
	acting   sync.Mutex
	released bool
	attended bool // whether the engine puts questions

	mu      sync.Mutex
	live    *domain.Live
	backlog domain.Backlog
	members map[*client]bool // whether each can ask a person
	leases  leases
	// ended, unless it is nil, collects the turns that end.
	ended  *[]protocol.Turn
	expiry *time.Timer
	// nudge wakes the pump, which closes caughtUp when it has no event left.
	nudge    context.CancelFunc
	caughtUp chan struct{}
}

func newRoom(h *hub, engine protocol.Client, thread protocol.Thread, attended bool) *room {
	return &room{
		hub: h, id: thread.ID, engine: engine, done: make(chan struct{}), attended: attended,
		live: domain.NewLive(thread), members: map[*client]bool{}, leases: leases{queued: map[string]*client{}},
		// A thread has far fewer events than microseconds, so no number comes twice, even from another process.
		backlog: domain.Backlog{Last: time.Now().UnixMicro()},
	}
}

// open starts the flow of events.
func (r *room) open() {
	ctx, nudge := context.WithCancel(context.Background())
	r.nudge = nudge
	go r.pump(ctx)
}

func (r *room) pump(ctx context.Context) {
	defer close(r.done)
	for {
		nudged := ctx.Err() != nil
		event, err := r.engine.Next(ctx)
		r.mu.Lock()
		switch {
		case err == nil:
			r.take(event)
		case !errors.Is(err, context.Canceled):
			if !errors.Is(err, io.EOF) {
				go r.fail(err)
			}
			r.mu.Unlock()
			return
		case nudged:
			ctx, r.nudge = context.WithCancel(context.Background())
			close(r.caughtUp)
		}
		r.mu.Unlock()
	}
}

// fail cuts off the members of a room that has lost events. When they come back, they get a new room.
func (r *room) fail(cause error) {
	r.acting.Lock()
	defer r.acting.Unlock()
	if r.released {
		return
	}
	_ = r.release() // the cause says more
	r.mu.Lock()
	defer r.mu.Unlock()
	for c := range r.members {
		c.outbox.end(cause)
	}
}

// catchUp waits until the room has had every event that is out. The caller holds acting.
func (r *room) catchUp() {
	caughtUp := make(chan struct{})
	r.mu.Lock()
	r.caughtUp = caughtUp
	r.nudge()
	r.mu.Unlock()
	select {
	case <-caughtUp:
	case <-r.done:
	}
}

// during runs an operation and catches up. It returns with mu held, and gives the turns that ended
// meanwhile. The caller holds acting.
func (r *room) during(operation func()) (ended []protocol.Turn) {
	r.mu.Lock()
	r.ended = &ended
	r.mu.Unlock()
	operation()
	r.catchUp()
	r.mu.Lock()
	r.ended = nil
	return ended
}

func (r *room) take(event protocol.Event) {
	missed, news := r.live.Admit(event)
	if !news {
		return
	} else if missed != nil {
		r.take(*missed)
	}
	if turn := r.live.Apply(event); turn != nil && r.ended != nil {
		*r.ended = append(*r.ended, *turn)
	}
	r.publish(event)
	switch body := event.Body.(type) {
	case protocol.TurnStarted:
		r.began(body.Turn.ID)
	case protocol.TurnCompleted:
		r.finished(body.Turn.ID)
		r.expire()
	case protocol.ApprovalRequested:
		if r.nobodyToAsk() {
			go r.decline(body.ID)
		}
	case protocol.ApprovalResolved:
		r.expire()
	}
}

func (r *room) publish(event protocol.Event) {
	event = r.backlog.Add(event)
	for c := range r.members {
		r.send(c, event)
	}
}

// send gives a client an event in the form that is its own.
func (r *room) send(c *client, event protocol.Event) {
	switch body := event.Body.(type) {
	case grant:
		event.Body = protocol.LeaseChanged{Lease: body.seenBy(c)}
	case protocol.OutputDelta:
		if c.dialect.Delivery == protocol.DeliveryReplayable {
			progress, running := r.live.Progress(body.ItemID)
			if !running {
				return
			}
			event.Body = progress
		}
	}
	c.outbox.put(event)
}

func (r *room) deserted() bool {
	return len(r.members) == 0 && r.live.Turn == nil && len(r.leases.queued) == 0 && !r.live.Asking()
}

// expire releases the room in a while, if it is deserted now and then.
func (r *room) expire() {
	if !r.deserted() {
		return
	}
	if r.expiry != nil {
		r.expiry.Stop()
	}
	r.expiry = time.AfterFunc(linger, func() {
		r.acting.Lock()
		defer r.acting.Unlock()
		_ = r.releaseIfDeserted() // nobody is left to tell
	})
}

func (r *room) releaseIfDeserted() error {
	if r.released {
		return nil
	}
	r.catchUp()
	r.mu.Lock()
	deserted := r.deserted()
	r.mu.Unlock()
	if !deserted {
		return nil
	}
	return r.release()
}

// release leaves the thread. The caller holds acting.
func (r *room) release() error {
	r.released = true
	err := r.engine.Close()
	<-r.done
	r.hub.remove(r)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.expiry != nil {
		r.expiry.Stop()
	}
	return err
}
