package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	version "github.com/lintel/lintel/modules/version/contract"
)

// reply is an answer of the server.
type reply struct {
	ID     *int64          `json:"id"`
	Result json.RawMessage `json:"result"`
	Error  *struct {
		Message string
		Data    struct{ Code protocol.Code }
	} `json:"error"`
	lost bool
}

func (r reply) into(result any) error {
	switch {
	case r.lost:
		return protocol.Errorf(protocol.CodeFailed, "the server was restarted before it answered; the operation may have run")
	case r.Error != nil:
		return &protocol.Error{Code: r.Error.Data.Code, Message: r.Error.Message}
	}
	return json.Unmarshal(r.Result, result)
}

// run keeps the client connected until it is closed, or the server refuses it.
func (c *Client) run(l link) {
	defer close(c.ended)
	for l != nil {
		err := c.talk(l)
		if c.once {
			c.cancel(fmt.Errorf("the server has ended: %w", err))
		}
		l = c.reopen(err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for id := range c.threads {
		c.part(id, context.Cause(c.ctx))
	}
	c.events.end(context.Cause(c.ctx))
}

func (c *Client) reopen(cause error) link {
	told := ""
	for wait := 20 * time.Millisecond; c.ctx.Err() == nil; wait = min(2*wait, 5*time.Second) {
		if cause.Error() != told {
			told = cause.Error()
			c.events.put(protocol.Event{Body: protocol.LinkChanged{Reason: told}})
		}
		select {
		case <-c.ctx.Done():
			return nil
		case <-time.After(wait):
		}
		ctx, cancel := context.WithTimeout(c.ctx, 30*time.Second)
		l, err := c.open(ctx, true)
		if cancel(); err == nil {
			c.events.put(protocol.Event{Body: protocol.LinkChanged{Up: true}})
			return l
		}
		if _, refused := errors.AsType[*protocol.Error](err); refused {
			c.cancel(err)
		}
		cause = err
	}
	return nil
}

// open makes a connection, and lines up what must be said on it first.
func (c *Client) open(ctx context.Context, again bool) (link, error) {
	l, err := c.dial(ctx, again)
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, l.close)
	info, err := c.greet(l)
	if !stop() {
		err = ctx.Err()
	}
	if err != nil {
		l.close()
		return nil, err
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	var requests []*request
	for _, t := range c.threads {
		r, _ := c.request(protocol.ThreadRejoin.Method, t.rejoin) // it is small
		requests = append(requests, r)
	}
	for _, r := range c.requests {
		if _, stale := r.params.(protocol.ThreadRejoinParams); stale || r.sent && info.ServerID != c.serverID {
			r.answer <- reply{lost: true}
		} else {
			requests = append(requests, r)
		}
		r.written = false
	}
	c.requests, c.serverID, c.up = requests, info.ServerID, true
	return l, nil
}

func (c *Client) greet(l link) (info protocol.InitializeResult, err error) {
	c.mu.Lock()
	r, err := c.request(protocol.Initialize.Method, c.hello)
	c.mu.Unlock()
	if err != nil {
		return info, err
	}
	// If this fails, so does reading, which says why.
	_ = l.write(r.message)
	for {
		data, err := l.read()
		if err != nil {
			return info, err
		}
		// A remote shell may print something first.
		var answer reply
		if json.Unmarshal(data, &answer) != nil || answer.ID == nil {
			continue
		}
		if err = answer.into(&info); err == nil && info.Protocol != protocol.Version {
			err = protocol.Errorf(protocol.CodeConflict, "the server, %s, does not speak Lintel's protocol %d, as lintel/%s here does", info.UserAgent, protocol.Version, version.Running().Number)
		}
		return info, err
	}
}

// talk uses a connection until it ends.
func (c *Client) talk(l link) error {
	ctx, cancel := context.WithCancel(c.ctx)
	context.AfterFunc(ctx, l.close)
	written := make(chan struct{})
	go func() {
		defer close(written)
		c.write(ctx, l)
	}()
	data, err := l.read()
	for ; err == nil; data, err = l.read() {
		c.receive(data)
	}
	cancel()
	l.close()
	<-written
	c.mu.Lock()
	defer c.mu.Unlock()
	c.up = false
	return err
}

func (c *Client) write(ctx context.Context, l link) {
	for ctx.Err() == nil {
		var message []byte
		c.mu.Lock()
		if i := slices.IndexFunc(c.requests, func(r *request) bool { return !r.written }); i >= 0 {
			r := c.requests[i]
			r.sent, r.written, message = true, true, r.message
		}
		c.mu.Unlock()
		if message == nil {
			select {
			case <-c.wake:
			case <-ctx.Done():
			}
		} else if l.write(message) != nil {
			l.close()
			return
		}
	}
}

func (c *Client) receive(data []byte) {
	var event protocol.Event
	var answer reply
	err := json.Unmarshal(data, &event)
	c.mu.Lock()
	defer c.mu.Unlock()
	if t := c.threads[event.ThreadID]; t != nil {
		// An event that a newer server has added still counts.
		if t.rejoin.AfterSeq = event.Seq; err == nil && t.events != nil {
			t.events.put(event)
		}
	} else if err != nil && json.Unmarshal(data, &answer) == nil && answer.ID != nil {
		if i := slices.IndexFunc(c.requests, func(r *request) bool { return r.id == *answer.ID }); i >= 0 {
			r := c.requests[i]
			c.requests = slices.Delete(c.requests, i, i+1)
			c.note(r, answer)
			r.answer <- answer
		}
	}
}

// note keeps track of the threads that answers open, before any of their events is read.
func (c *Client) note(r *request, answer reply) {
	var opening protocol.Opening
	var opened struct {
		Thread         struct{ ID string }
		ReviewThreadID string
	}
	switch p := r.params.(type) {
	case protocol.ThreadStartParams:
		opening = p.Opening
	case protocol.ThreadResumeParams:
		opening = p.Opening
	case protocol.ThreadForkParams:
		opening = p.Opening
	case protocol.ReviewStartParams:
		if p.Delivery != "detached" {
			return
		}
	case protocol.ThreadRejoinParams:
		if err := answer.into(new(protocol.Empty)); err != nil {
			err = fmt.Errorf("rejoin the thread: %w", err)
			c.events.put(protocol.Event{ThreadID: p.ThreadID, Body: protocol.Warning{Message: err.Error()}})
			c.part(p.ThreadID, err)
		}
		return
	default:
		return
	}
	if answer.into(&opened) != nil {
		return
	}
	id := cmp.Or(opened.Thread.ID, opened.ReviewThreadID)
	t := c.threads[id]
	if t == nil {
		t = &joined{}
		if c.threads[id] = t; !r.own {
			t.events = c.events
		}
	}
	t.rejoin = protocol.ThreadRejoinParams{ThreadID: id, Unattended: opening.Unattended, MaxItems: opening.MaxItems}
}
