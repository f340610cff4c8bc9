package adapters

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/lintel/lintel/contracts/protocol"
	server "github.com/lintel/lintel/modules/server/contract"
)

// maxRequests is how many requests of a connection run at once. The next is read when one has ended.
const maxRequests = 256

// connection speaks JSON-RPC with one client.
type connection struct {
	server    *Server
	tap       *tap
	transport transport
	ctx       context.Context
	cancel    context.CancelFunc

	// These are set by initialize.
	conn      server.Conn
	codex     *codex // nil in Lintel's dialect
	versioned bool
	streaming atomic.Bool

	slots   chan struct{}
	running sync.WaitGroup
	writing sync.Mutex

	mu     sync.Mutex
	newest map[string]chan struct{} // for each thread, closed when its newest request has ended
}

func (s *Server) connection(t transport) *connection {
	ctx, cancel := context.WithCancel(context.Background())
	s.count.Add(1)
	return &connection{server: s, tap: newTap(), transport: t, ctx: ctx, cancel: cancel, slots: make(chan struct{}, maxRequests), newest: map[string]chan struct{}{}}
}

// read takes messages until there are no more, and then waits a little for their answers.
func (c *connection) read() {
	defer within(grace, c.running.Wait)
	for {
		data, err := c.transport.read()
		switch {
		case errors.Is(err, errTooLong):
			c.send(respond(nil, nil, newFault(codeRequest, protocol.CodeInvalid, err.Error())))
		case err != nil:
			return
		default:
			if !utf8.Valid(data) { // an id goes back as it came, and a browser hangs up at text that is not UTF-8
				data = bytes.ToValidUTF8(data, []byte("\uFFFD"))
			}
			// Windows PowerShell starts what it pipes with a byte order mark.
			if data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff"))); len(data) > 0 {
				c.receive(data)
			}
		}
	}
}

func (c *connection) receive(data []byte) {
	m, err := parse(data)
	if err == nil && m.Method == protocol.Initialize.Method && m.ID != nil {
		c.initialize(m, data)
		return
	}
	c.trace("client", data)
	switch {
	case err != nil:
	case m.ID == nil:
	case c.conn == nil:
		err = newFault(codeRequest, protocol.CodeInvalid, "send initialize first")
	case c.codex != nil:
		err = c.codex.receive(m)
	case m.Method != "":
		err = c.dispatch(m, func(_, result any, err error) { c.send(respond(m.ID, result, err)) }, nil)
	}
	if err != nil {
		c.send(respond(m.ID, nil, err))
	}
}

func (c *connection) initialize(m incoming, data []byte) {
	who, info, err := c.admit(m)
	if err == nil && who.Lintel == nil {
		c.codex = newCodex(c)
	}
	c.trace("client", data)
	if err != nil {
		c.send(respond(m.ID, nil, err))
		return
	}
	c.conn, c.versioned = c.server.hub.Connect(who), m.JSONRPC != ""
	if c.codex != nil {
		c.send(respond(m.ID, c.codex.greeting(), nil))
	} else {
		c.send(respond(m.ID, info, nil))
	}
	c.streaming.Store(true)
	go func() {
		defer c.cancel()
		_ = c.conn.Stream(c.ctx, c.deliver) // the client learns of the end by the hang-up
	}()
}

func (c *connection) admit(m incoming) (who protocol.InitializeParams, info protocol.InitializeResult, err error) {
	if c.conn != nil {
		return who, info, protocol.Errorf(protocol.CodeConflict, "this connection is already initialized")
	}
	params, err := decode(m.Method, m.Params)
	if err != nil {
		return who, info, err
	}
	if who, info = params.(protocol.InitializeParams), c.server.info; who.Lintel == nil {
		return who, info, nil
	}
	if who.Lintel.Protocol != protocol.Version {
		return who, info, protocol.Errorf(protocol.CodeConflict, "%s on %s speaks protocol %d, and this client %d: install the same version of Lintel on both sides, and restart the server",
			info.UserAgent, info.Host, protocol.Version, who.Lintel.Protocol)
	}
	if who.Lintel.Cwd != "" {
		info.Cwd, err = c.server.folder(who.Lintel.Cwd)
		who.Lintel.Cwd = info.Cwd
	}
	return who, info, err
}

// dispatch starts a request. If it succeeds, then follows it, ahead of its thread's next request.
func (c *connection) dispatch(m incoming, reply func(params, result any, err error), then func(params any)) error {
	params, err := decode(m.Method, m.Params)
	if err != nil {
		return err
	}
	key := sha256.Sum256(slices.Concat(m.ID, []byte(m.Method), m.Params))
	thread := protocol.ThreadOf(params)
	if m.Method == protocol.TurnInterrupt.Method || m.Method == protocol.ApprovalAnswer.Method {
		thread = "" // the request ahead may be waiting for just this
	}
	c.inOrder(thread, func() {
		c.conn.Perform(c.ctx, server.Request{Key: string(key[:]), Method: m.Method, Params: params}, func(result any, failure error) {
			if err = failure; err == nil {
				result = withLists(result)
			}
			reply(params, result, err)
		})
		if err == nil && then != nil {
			then(params)
		}
	})
	return nil
}

// inOrder starts work that follows all earlier work on the same thread, if it names one.
func (c *connection) inOrder(thread string, work func()) {
	c.slots <- struct{}{}
	done := make(chan struct{})
	c.mu.Lock()
	ahead := c.newest[thread]
	if thread != "" {
		c.newest[thread] = done
	}
	c.mu.Unlock()
	c.running.Go(func() {
		if ahead != nil {
			<-ahead
		}
		work()
		close(done)
		<-c.slots
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.newest[thread] == done {
			delete(c.newest, thread)
		}
	})
}

func (c *connection) deliver(events []protocol.Event) error {
	messages := make([]any, 0, len(events))
	for _, event := range events {
		if c.codex != nil {
			messages = append(messages, c.codex.event(event)...)
		} else {
			messages = append(messages, event)
		}
	}
	c.send(messages...)
	return c.ctx.Err()
}

func (c *connection) trace(from string, messages ...[]byte) {
	dialect := "lintel"
	if c.codex != nil {
		dialect = "codex"
	}
	for _, message := range messages {
		c.tap.note(dialect, from, message)
	}
}

// send ends the connection if the messages cannot be written.
func (c *connection) send(messages ...any) {
	encoded := make([][]byte, len(messages))
	for i, message := range messages {
		data, err := json.Marshal(message)
		if err != nil {
			c.cancel()
			return
		}
		if c.versioned {
			data = append([]byte(`{"jsonrpc":"2.0",`), data[1:]...)
		}
		encoded[i] = data
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	c.trace("server", encoded...)
	if err := c.transport.write(encoded); err != nil {
		c.cancel()
	}
}
