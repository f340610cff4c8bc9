package app

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/server/domain"
)

const (
	// maxBehind is the weight of the events by which a client may fall behind before it is cut off.
	maxBehind = 32 << 20
	maxBatch  = 256
)

// outbox queues one client's events, so that a slow client holds up nobody. Streamed text waits for the
// next flush, and is merged meanwhile.
type outbox struct {
	interval time.Duration
	wake     chan struct{}

	mu      sync.Mutex
	queue   []*domain.Parcel
	due     int                       // how many at its front are ready to go
	held    map[string]*holding       // by thread
	last    map[string]*domain.Parcel // the newest of each thread, while it can take more
	weight  int
	flushed time.Time
	timer   *time.Timer // set while text waits
	err     error
}

// holding is the events of a thread that wait for answers.
type holding struct {
	answers int
	parcels []*domain.Parcel
}

func newOutbox(delivery protocol.Delivery) *outbox {
	o := &outbox{interval: 30 * time.Millisecond, wake: make(chan struct{}, 1), held: map[string]*holding{}, last: map[string]*domain.Parcel{}}
	if delivery == protocol.DeliveryReplayable {
		o.interval = 150 * time.Millisecond
	}
	return o
}

func (o *outbox) put(event protocol.Event) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err != nil {
		return
	}
	if o.weight > maxBehind {
		o.stop(protocol.Errorf(protocol.CodeFailed, "this client fell too far behind"))
		return
	}
	if last := o.last[event.ThreadID]; last != nil {
		if added, ok := last.Merge(event); ok {
			o.weight += added
			return
		}
	}
	parcel := domain.NewParcel(event)
	o.weight, o.last[event.ThreadID] = o.weight+parcel.Weight, parcel
	if h := o.held[event.ThreadID]; h != nil {
		h.parcels = append(h.parcels, parcel)
		return
	}
	o.queue = append(o.queue, parcel)
	if !parcel.Streamed {
		o.flush()
	} else if wait := o.interval - time.Since(o.flushed); wait <= 0 {
		o.flush()
		o.flushed = time.Now()
	} else if o.timer == nil {
		o.timer = time.AfterFunc(wait, o.tick)
	}
}

func (o *outbox) tick() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.timer, o.flushed = nil, time.Now()
	o.flush()
}

func (o *outbox) flush() {
	o.due = len(o.queue)
	select {
	case o.wake <- struct{}{}:
	default:
	}
}

// hold counts the answers for which a thread's later events wait.
func (o *outbox) hold(threadID string, answers int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.held[threadID] == nil {
		o.held[threadID] = &holding{}
	}
	h := o.held[threadID]
	if h.answers += answers; h.answers == 0 {
		delete(o.held, threadID)
		o.queue = append(o.queue, h.parcels...)
		o.flush()
	}
}

// discard drops the events of a thread, or with no id those of all.
func (o *outbox) discard(threadID string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	stale := func(p *domain.Parcel) bool {
		if threadID != "" && p.ThreadID() != threadID {
			return false
		}
		o.remove(p)
		return true
	}
	o.queue = slices.DeleteFunc(o.queue, stale)
	if h := o.held[threadID]; h != nil {
		h.parcels = slices.DeleteFunc(h.parcels, stale)
	}
	o.flush()
}

func (o *outbox) remove(p *domain.Parcel) {
	if o.weight -= p.Weight; o.last[p.ThreadID()] == p {
		delete(o.last, p.ThreadID())
	}
}

// end makes wait return err once the queued events are gone.
func (o *outbox) end(err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.stop(err)
}

func (o *outbox) stop(err error) {
	if o.err == nil {
		o.err = err
	}
	o.flush()
}

// wait returns nil when an event is due.
func (o *outbox) wait(ctx context.Context) error {
	for {
		o.mu.Lock()
		due, err := o.due, o.err
		o.mu.Unlock()
		if due > 0 {
			return nil
		} else if err != nil {
			return err
		}
		select {
		case <-o.wake:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (o *outbox) take(most int) []protocol.Event {
	o.mu.Lock()
	defer o.mu.Unlock()
	events := make([]protocol.Event, min(most, o.due))
	for i := range events {
		events[i] = o.queue[i].Event()
		o.remove(o.queue[i])
		o.queue[i] = nil
	}
	o.queue, o.due = o.queue[len(events):], o.due-len(events)
	return events
}
