// Package app is the hub: one room for each open thread, and a connection for each client.
package app

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/lintel/lintel/contracts/protocol"
	server "github.com/lintel/lintel/modules/server/contract"
)

// maxAbsent is how many clients that are away keep the record of their requests.
const maxAbsent = 256

var errClosed = protocol.Errorf(protocol.CodeConflict, "the server is shutting down")

type hub struct {
	connect func() protocol.Client
	engine  protocol.Client // for all that opens no thread
	host    string
	forced  func() protocol.Setup
	ctx     context.Context
	cancel  context.CancelFunc

	mu      sync.Mutex
	rooms   map[string]*room
	clients map[string]*client // the newest connection of each identity
	absent  []*client          // those of them that were dropped, the oldest first
}

// New makes a hub over the engine that connect reaches, on the machine called host. The Next of the
// engine's clients must give an event that waits even when its context is done. Forced gives what holds over
// the setup of a stored thread that a client resumes or forks, unless the client says otherwise.
func New(connect func() protocol.Client, host string, forced func() protocol.Setup) server.Hub {
	ctx, cancel := context.WithCancel(context.Background())
	return &hub{connect: connect, engine: connect(), host: host, forced: forced, ctx: ctx, cancel: cancel, rooms: map[string]*room{}, clients: map[string]*client{}}
}

func (h *hub) Connect(who protocol.InitializeParams) server.Conn {
	c := &client{hub: h, identity: rand.Text(), name: who.ClientInfo.Name, rooms: map[*room]bool{}}
	if who.Lintel != nil {
		c.dialect = *who.Lintel
	}
	if c.name == "" {
		c.name = "unnamed"
	}
	c.outbox = newOutbox(c.dialect.Delivery)
	if c.dialect.ClientID != "" {
		c.identity, c.record = c.dialect.ClientID, newRecord()
	}

	h.mu.Lock()
	earlier := h.clients[c.identity]
	if earlier != nil {
		c.record = earlier.record
		h.absent = slices.DeleteFunc(h.absent, func(other *client) bool { return other == earlier })
	}
	h.clients[c.identity] = c
	h.mu.Unlock()
	if earlier != nil {
		earlier.Drop()
	}
	if h.ctx.Err() != nil {
		c.outbox.end(io.EOF)
	}
	return c
}

// forget notes that a connection has ended.
func (h *hub) forget(c *client, mayReturn bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.clients[c.identity] != c:
	case !mayReturn:
		delete(h.clients, c.identity)
	default:
		if h.absent = append(h.absent, c); len(h.absent) > maxAbsent {
			delete(h.clients, h.absent[0].identity)
			h.absent = slices.Delete(h.absent, 0, 1)
		}
	}
}

func (h *hub) room(threadID string) *room {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.rooms[threadID]
}

// enter gives a thread's room, if it has one, with its acting lock held.
func (h *hub) enter(threadID string) *room {
	for {
		r := h.room(threadID)
		if r == nil {
			return nil
		}
		if r.acting.Lock(); !r.released {
			return r
		}
		r.acting.Unlock()
	}
}

// admit lists a new room, unless another client has opened the same thread meanwhile.
func (h *hub) admit(r *room) (admitted bool, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.ctx.Err() != nil {
		return false, errClosed
	}
	if admitted = h.rooms[r.id] == nil; admitted {
		h.rooms[r.id] = r
	}
	return admitted, nil
}

func (h *hub) remove(r *room) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.rooms, r.id)
}

func (h *hub) Idle() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.rooms) == 0 && len(h.clients) == len(h.absent)
}

func (h *hub) Close() error {
	h.mu.Lock()
	h.cancel()
	rooms, clients := slices.Collect(maps.Keys(h.rooms)), slices.Collect(maps.Values(h.clients))
	h.mu.Unlock()
	var errs []error
	for _, id := range rooms {
		if r := h.enter(id); r != nil {
			errs = append(errs, r.release())
			r.acting.Unlock()
		}
	}
	for _, c := range clients {
		c.outbox.end(io.EOF)
	}
	return errors.Join(append(errs, h.engine.Close())...)
}
