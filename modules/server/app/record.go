package app

import (
	"context"
	"path"
	"slices"
	"sync"

	"github.com/lintel/lintel/contracts/protocol"
	server "github.com/lintel/lintel/modules/server/contract"
)

// remembered is how many of a client's last requests are known when they come again.
const remembered = 1024

// record is the outcome of a client's requests, over all its connections.
type record struct {
	mu       sync.Mutex
	outcomes map[string]*outcome
	keys     []string // the oldest first
}

type outcome struct {
	done   chan struct{}
	result any
	err    error
}

func newRecord() *record { return &record{outcomes: map[string]*outcome{}} }

// repeatable reports whether an operation does no harm if it runs twice. Such ones have large results.
func repeatable(method string) bool {
	return slices.Contains([]string{"list", "read", "diff", "context", "resume", "rejoin"}, path.Base(method))
}

func (r *record) find(key string) (o *outcome, known bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if o, known = r.outcomes[key]; !known {
		o = &outcome{done: make(chan struct{})}
		r.outcomes[key] = o
		if r.keys = append(r.keys, key); len(r.keys) > remembered {
			delete(r.outcomes, r.keys[0])
			r.keys = r.keys[1:]
		}
	}
	return o, known
}

// once performs a request, or gives the outcome that it had the first time. It outlives its connection.
func (c *call) once(ctx context.Context, request server.Request, perform func(context.Context) (any, error)) (any, error) {
	var opening *protocol.Opening
	switch p := request.Params.(type) {
	case protocol.ThreadStartParams:
		opening = &p.Opening
	case protocol.ThreadForkParams:
		opening = &p.Opening
	}

	o, known := c.client.record.find(request.Key)
	if !known {
		defer close(o.done)
		result, err := perform(c.client.hub.ctx)
		if o.result, o.err = result, err; opening != nil {
			o.result = result.(*protocol.ThreadResult).Thread.ID
		}
		return result, err
	}
	select {
	case <-o.done:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if review, ok := o.result.(*protocol.ReviewStartResult); ok && o.err == nil && review.ReviewThreadID != protocol.ThreadOf(request.Params) {
		return review, c.client.hub.rejoin(ctx, c, protocol.ThreadRejoinParams{ThreadID: review.ReviewThreadID})
	}
	if o.err != nil || opening == nil {
		return o.result, o.err
	}
	// It was an earlier connection that joined the new thread.
	again := arrival{call: c, Opening: protocol.Opening{Unattended: opening.Unattended, ExcludeTurns: opening.ExcludeTurns, MaxItems: opening.MaxItems}}
	thread, err := c.client.hub.resume(ctx, again, o.result.(string))
	return &protocol.ThreadResult{Thread: thread}, err
}
