// Package client is the Go SDK: a connection to `lintel app-server` that reconnects and catches up by
// itself, and helpers that run a thread's turns over it.
package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
)

// Options say who a client is. All may be left out.
type Options struct {
	// Name and Device are what other clients see of the owner of a turn.
	Name, Device string
	Delivery     protocol.Delivery
	// Cwd is the working folder on the server's host. An ssh:// address has its own.
	Cwd string
	// Token is a WebSocket server's, unless the address has it.
	Token string
}

// Client is a protocol.Client over a connection to a server. While the connection is down, operations
// wait for it, and Next reports each change with a protocol.LinkChanged. It is safe for concurrent use.
type Client struct {
	dial   dialer
	once   bool // a server that was spawned ends with its connection
	hello  protocol.InitializeParams
	events *queue
	ctx    context.Context
	cancel context.CancelCauseFunc
	ended  chan struct{}
	wake   chan struct{} // tells the writer of a request

	mu       sync.Mutex
	lastID   int64
	requests []*request // those without an answer, in the order in which to send them
	threads  map[string]*joined
	serverID string
	up       bool
}

// request is one operation, from when it is submitted until its answer has come.
type request struct {
	id      int64
	params  any
	message []byte
	// sent says that a server may have had it, and written that it has gone out on the present connection.
	sent, written bool
	// own says that a Thread takes the events of the thread that this opens.
	own    bool
	answer chan reply
}

// joined is a thread that the client must rejoin after a drop.
type joined struct {
	rejoin protocol.ThreadRejoinParams
	events *queue // the client's own, or that of a Thread's stream; nil between streams
}

func connect(ctx context.Context, dial dialer, once bool, options Options) (*Client, error) {
	c := &Client{dial: dial, once: once, events: newQueue(), ended: make(chan struct{}), wake: make(chan struct{}, 1), threads: map[string]*joined{}}
	c.hello = protocol.InitializeParams{
		ClientInfo: protocol.ClientInfo{Name: cmp.Or(options.Name, "lintel-go")},
		Lintel:     &protocol.Dialect{Protocol: protocol.Version, ClientID: rand.Text(), Device: options.Device, Delivery: options.Delivery, Cwd: options.Cwd},
	}
	first, err := c.open(ctx, false)
	if err != nil {
		return nil, err
	}
	c.ctx, c.cancel = context.WithCancelCause(context.Background())
	go c.run(first)
	return c, nil
}

// Submit implements protocol.Client. Use protocol.Call.
func (c *Client) Submit(ctx context.Context, method string, params, result any) error {
	return c.submit(ctx, method, params, result, false)
}

func (c *Client) submit(ctx context.Context, method string, params, result any, own bool) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	c.mu.Lock()
	r, err := c.request(method, params)
	if err == nil {
		r.own, c.requests = own, append(c.requests, r)
	}
	if ref, ok := params.(protocol.ThreadRef); ok && method == protocol.ThreadLeave.Method {
		c.part(ref.ThreadID, io.EOF)
	}
	c.mu.Unlock()
	if err != nil {
		return err
	}
	signal(c.wake)
	select {
	case answer := <-r.answer:
		return answer.into(result)
	case <-c.ended:
		return context.Cause(c.ctx)
	case <-ctx.Done():
		c.mu.Lock()
		defer c.mu.Unlock()
		c.requests = slices.DeleteFunc(c.requests, func(other *request) bool { return other == r && !r.sent })
		return ctx.Err()
	}
}

// request needs mu.
func (c *Client) request(method string, params any) (*request, error) {
	c.lastID++
	message, err := json.Marshal(map[string]any{"id": c.lastID, "method": method, "params": params})
	if err == nil && len(message) >= protocol.MaxMessage {
		err = protocol.Errorf(protocol.CodeInvalid, "%s: a message may have at most %d MiB", method, protocol.MaxMessage>>20)
	}
	return &request{id: c.lastID, params: params, message: append(message, '\n'), answer: make(chan reply, 1)}, err
}

// part forgets a thread, and ends its stream. It needs mu.
func (c *Client) part(threadID string, cause error) {
	if t := c.threads[threadID]; t != nil && t.events != nil && t.events != c.events {
		t.events.end(cause)
	}
	delete(c.threads, threadID)
}

// Next implements protocol.Client. The events of a thread that Start or Resume opened go to its Thread.
func (c *Client) Next(ctx context.Context) (protocol.Event, error) { return c.events.take(ctx) }

// Close leaves the client's threads. Their turns go on in a daemon, and end in a server that was spawned.
func (c *Client) Close() error {
	c.mu.Lock()
	ids, up := slices.Collect(maps.Keys(c.threads)), c.up
	c.mu.Unlock()
	if up && !c.once {
		ctx, cancel := context.WithTimeout(c.ctx, time.Second)
		defer cancel()
		var leaving sync.WaitGroup
		for _, id := range ids {
			// A server that does not hear this releases the thread a little later.
			leaving.Go(func() { _, _ = protocol.Call(ctx, c, protocol.ThreadLeave, protocol.ThreadRef{ThreadID: id}) })
		}
		leaving.Wait()
	}
	c.cancel(io.EOF)
	<-c.ended
	return nil
}
