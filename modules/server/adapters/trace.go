package adapters

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/lintel/lintel/contracts/protocol"
	server "github.com/lintel/lintel/modules/server/contract"
)

// linkedTrace is a folder that the linker's -X names. Unlike LINTEL_TRACE, it reaches the programs that a
// test starts in an environment of its own.
var linkedTrace string

// trace is this process's file of messages in each folder that asks for one. It is nil if none does.
type trace struct {
	files []*os.File
	key   *regexp.Regexp
	taps  atomic.Int64
}

var openTrace = sync.OnceValue(func() *trace {
	var files []*os.File
	for _, folder := range []string{linkedTrace, os.Getenv("LINTEL_TRACE")} {
		if folder == "" {
			continue
		}
		if file, err := os.CreateTemp(folder, strconv.Itoa(os.Getpid())+"-*.jsonl"); err != nil {
			traceFailed(err)
		} else {
			files = append(files, file)
		}
	}
	if files == nil {
		return nil
	}
	return &trace{files: files, key: regexp.MustCompile(`(?i)"apiKey":"(?:[^"\\]|\\.)*"`)}
})

func traceFailed(err error) {
	if linkedTrace != "" {
		panic(err) // whoever checks that trace must not take a part for the whole
	}
	fmt.Fprintln(os.Stderr, "lintel: trace messages:", err)
}

// tap adds the messages of one connection to the trace. A nil tap adds none.
type tap struct {
	*trace
	number int64
}

func newTap() *tap {
	if t := openTrace(); t != nil {
		return &tap{t, t.taps.Add(1)}
	}
	return nil
}

// note takes one write for a message, so that a kill can tear only the last line. It skips what is not JSON.
func (t *tap) note(dialect, from string, message []byte) {
	var compact bytes.Buffer
	if t == nil || json.Compact(&compact, message) != nil {
		return
	}
	if message = compact.Bytes(); bytes.Contains(bytes.ToLower(message), []byte(`"apikey"`)) {
		message = t.key.ReplaceAll(message, []byte(`"apiKey":"redacted"`))
	}
	line := fmt.Appendf(nil, `{"connection":%d,"dialect":%q,"from":%q,"message":%s}`+"\n", t.number, dialect, from, message)
	for _, file := range t.files {
		if _, err := file.Write(line); err != nil {
			traceFailed(err)
		}
	}
}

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
