package adapters

import (
	"context"
	"encoding/json"
	"reflect"
	"strconv"
	"sync/atomic"

	"github.com/lintel/lintel/contracts/protocol"
	server "github.com/lintel/lintel/modules/server/contract"
)

// Traced gives a client whose messages join the trace, if there is one, as they would stand on a socket.
func Traced(c protocol.Client) protocol.Client {
	if tap := newTap(); tap != nil {
		return &tracedClient{Client: c, tap: tap}
	}
	return c
}

type tracedClient struct {
	protocol.Client
	tap    *tap
	lastID atomic.Int64
}

func (c *tracedClient) note(from string, message any) {
	if data, err := json.Marshal(message); err != nil {
		traceFailed(err)
	} else {
		c.tap.note("lintel", from, data)
	}
}

func (c *tracedClient) Submit(ctx context.Context, method string, params, result any) error {
	id := json.RawMessage(strconv.FormatInt(c.lastID.Add(1), 10))
	encoded, err := json.Marshal(abridged(reflect.ValueOf(params)).Interface())
	if err != nil { // such as an output schema that is not JSON, which the engine refuses
		encoded, _ = json.Marshal(err.Error())
	}
	c.note("client", map[string]any{"id": id, "method": method, "params": json.RawMessage(encoded)})
	err = c.Client.Submit(ctx, method, params, result)
	c.note("server", respond(id, withLists(result), err))
	return err
}

// longestText bounds a text in a request that no socket has bounded, and whose JSON may be six times its size.
const longestText = 256 << 10

// abridged copies parameters with only the start of each long text.
func abridged(value reflect.Value) reflect.Value {
	short := reflect.New(value.Type()).Elem()
	switch short.Set(value); {
	case value.Kind() == reflect.String && value.Len() > longestText:
		short.SetString(value.String()[:longestText] + "…")
	case value.Kind() == reflect.Struct:
		for _, field := range short.Fields() {
			if field.CanSet() {
				field.Set(abridged(field))
			}
		}
	case value.Kind() == reflect.Slice && value.Len() > 0 && value.Type().Elem().Kind() == reflect.Struct:
		short.Set(reflect.MakeSlice(value.Type(), value.Len(), value.Len()))
		for i := range value.Len() {
			short.Index(i).Set(abridged(value.Index(i)))
		}
	}
	return short
}

func (c *tracedClient) Next(ctx context.Context) (protocol.Event, error) {
	event, err := c.Client.Next(ctx)
	if err == nil {
		c.note("server", event)
	}
	return event, err
}

// TracedHub does the same for a hub's clients in this process. Those on sockets are traced as they are served.
type TracedHub struct{ server.Hub }

// Connect implements server.Hub.
func (h TracedHub) Connect(who protocol.InitializeParams) server.Conn {
	conn := h.Hub.Connect(who)
	return tracedConn{conn, Traced(conn)}
}

type tracedConn struct {
	server.Conn
	client protocol.Client
}

func (c tracedConn) Submit(ctx context.Context, method string, params, result any) error {
	return c.client.Submit(ctx, method, params, result)
}

func (c tracedConn) Next(ctx context.Context) (protocol.Event, error) { return c.client.Next(ctx) }
