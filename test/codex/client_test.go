//go:build linux

// Package codex drives the built server as a client of Codex does.
package codex

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lintel/lintel/test/programs"
	"github.com/lintel/lintel/test/puppet"
)

func TestMain(m *testing.M) { programs.Main(m) }

// client says yes to every question, as OpenAI's Python SDK does.
type client struct {
	puppet.Stage
	t      *testing.T
	in     io.WriteCloser
	out    *json.Decoder
	hangUp func()
	thread string
	asked  int
}

type message struct {
	ID     json.RawMessage
	Method string
	Result struct{ Thread struct{ ID string } }
	Error  struct{ Message string }
}

func start(t *testing.T, stage puppet.Stage, flags ...string) *client {
	t.Helper()
	cmd := stage.Command("lintel", append(flags, "app-server")...)
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	c := &client{Stage: stage, t: t, in: in, out: json.NewDecoder(out)}
	c.hangUp = func() {
		in.Close()
		_, _ = io.Copy(io.Discard, out)
		_ = cmd.Wait() // it may have been waited for
	}
	t.Cleanup(c.hangUp)
	c.must("initialize", `"clientInfo":{"name":"test"}`)
	return c
}

// await reads up to a notification or, if method is empty, an answer.
func (c *client) await(method string) message {
	c.t.Helper()
	for {
		var m message
		if err := c.out.Decode(&m); err != nil {
			c.t.Fatal(err)
		}
		if m.Method == method {
			return m
		} else if m.ID != nil {
			c.asked++
			fmt.Fprintf(c.in, `{"id":%s,"result":{"decision":"accept"}}`+"\n", m.ID)
		}
	}
}

// call sends the members and the id of the newest thread, and gives the refusal.
func (c *client) call(method, members string) string {
	c.t.Helper()
	fmt.Fprintf(c.in, `{"id":1,"method":%q,"params":{%s}}`+"\n", method, strings.TrimSuffix(fmt.Sprintf(`"threadId":%q,%s`, c.thread, members), ","))
	m := c.await("")
	if id := m.Result.Thread.ID; id != "" {
		c.thread = id
	}
	return m.Error.Message
}

func (c *client) must(method, members string) {
	c.t.Helper()
	if refusal := c.call(method, members); refusal != "" {
		c.t.Fatal(refusal)
	}
}

func (c *client) turn(text, members string) {
	c.t.Helper()
	c.must("turn/start", fmt.Sprintf(`"input":[{"type":"text","text":%q}],%s`, text, members))
	c.await("turn/completed")
}

// writes reports whether a command can make a file, within the sandbox or by asking to leave it.
func (c *client) writes(permissions, members string) bool {
	c.t.Helper()
	c.turn(puppet.Call("exec_command", fmt.Sprintf(`{"cmd":"touch made","sandbox_permissions":%q}`, permissions)), members)
	return os.Remove(filepath.Join(c.Work, "made")) == nil
}

// again is the client's next run, which opens its thread once more.
func (c *client) again(method string, flags ...string) *client {
	c.t.Helper()
	c.hangUp()
	next := start(c.t, c.Stage, flags...)
	next.thread = c.thread
	next.must(method, "")
	return next
}
