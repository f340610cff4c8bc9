//go:build linux

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/lintel/lintel/contracts/client"
	"github.com/lintel/lintel/contracts/protocol"
	rpc "github.com/lintel/lintel/modules/server/adapters"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

const helloLine = `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"raw"},"lintel":{"protocol":1,"clientId":"raw"}}}`

// raw gives a function that sends a message to the daemon and returns the next answer.
func (d *testDaemon) raw() func(string) string {
	var write func([]byte) error
	var read func() ([]byte, error)
	if path, ok := strings.CutPrefix(d.address, "unix://"); ok {
		socket, err := net.Dial("unix", path)
		must(d.t, err)
		d.t.Cleanup(func() { socket.Close() })
		lines := bufio.NewReader(socket)
		read = func() ([]byte, error) { return lines.ReadBytes('\n') }
		write = func(data []byte) error { _, err := socket.Write(append(data, '\r', '\n')); return err }
	} else {
		address, token, _ := strings.Cut(d.address, "?token=")
		socket, _, err := websocket.Dial(d.ctx, address, &websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + token}}}) //nolint:bodyclose // Dial closes it
		must(d.t, err)
		d.t.Cleanup(func() { _ = socket.CloseNow() })
		read = func() ([]byte, error) { _, data, err := socket.Read(d.ctx); return data, err }
		write = func(data []byte) error { return socket.Write(d.ctx, websocket.MessageText, data) }
	}
	return func(message string) string {
		must(d.t, write([]byte(message)))
		for {
			data, err := read()
			if must(d.t, err); !strings.Contains(string(data), `"method":`) {
				return string(data)
			}
		}
	}
}

func TestBadMessagesHarmNoOther(t *testing.T) {
	for _, address := range []string{"unix://", "ws://127.0.0.1:0"} {
		ask := newTestDaemon(t, address, playing()).raw()
		for _, c := range [][2]string{
			{`{"id":1,"method":"thread/list"}`, `{"id":1,"error":{"code":-32600,"message":"send initialize first"`},
			{`{"id":1,"method":"initialize","params":{"clientInfo":{"name":"new"},"lintel":{"protocol":99}}}`, `install the same version`},
			{`{"id":1,"method":"initialize","params":{"lintel":{"protocol":1,"cwd":"/no/such"}}}`, `there is no folder /no/such`},
			{"\ufeff" + `{"jsonrpc":"2.0",` + helloLine[1:], `{"jsonrpc":"2.0","id":1,"result":{"userAgent":"lintel/`},
			{helloLine, `"code":-32009`},
			{`{"id":2,"method":`, `"id":null,"error":{"code":-32700`},
			{`[{"id":2,"method":"thread/list"}]`, `"id":null,"error":{"code":-32600`},
			{`{"id":{},"method":"thread/list"}`, `"id":null,"error":{"code":-32600`},
			{`{"id":2,"method":7}`, `"id":2,"error":{"code":-32600`},
			{strings.Repeat("x", protocol.MaxMessage+1), `at most 32 MiB`},
			{`{"id":"a","method":"no/such"}`, `"id":"a","error":{"code":-32601`},
			{`{"id":3,"method":"thread/list","params":{"limit":"ten"}}`, `limit cannot be of type string`},
			{`{"id":4,"method":"thread/start","params":{"mode":"wild"}}`, `"code":-32602`},
			{`{"id":5,"method":"thread/rejoin","params":{"threadId":"none"}}`, `"data":{"code":"`},
			{`{"id":6,"method":"thread/list","params":null}`, `"id":6,"result":{"data":[]}}`},
		} {
			if got := ask(c[0]); !strings.Contains(got, c[1]) {
				t.Errorf("%s: %.80s gave %s, want %s", address, c[0], got, c[1])
			}
		}
	}
}

func TestResentRequestRunsOnce(t *testing.T) {
	d := newTestDaemon(t, "unix://", playing(done))
	answers := func() (thread, turn string) {
		ask := d.raw()
		ask(helloLine)
		var started struct{ Result protocol.ThreadResult }
		must(t, json.Unmarshal([]byte(ask(`{"id":2,"method":"thread/start"}`)), &started))
		thread = started.Result.Thread.ID
		return thread, ask(fmt.Sprintf(`{"id":3,"method":"turn/start","params":{"threadId":%q,"input":[{"type":"text","text":"Hi."}]}}`, thread))
	}
	thread, turn := answers()
	v := d.embedded().join(thread)
	v.until(v.finished(1))
	if threadAgain, turnAgain := answers(); threadAgain != thread || turnAgain != turn {
		t.Errorf("first %s %s, then %s %s", thread, turn, threadAgain, turnAgain)
	}
}

func TestWebSocketDoor(t *testing.T) {
	d := newTestDaemon(t, "ws://127.0.0.1:0", playing())
	u, err := url.Parse(d.address)
	must(t, err)
	bearer := "Bearer " + u.Query().Get("token")
	for _, c := range []struct {
		authorization, host, origin string
		want                        int
	}{
		{bearer, "", "", http.StatusSwitchingProtocols},
		{"", "", "", http.StatusUnauthorized},
		{"Bearer wrong", "", "", http.StatusUnauthorized},
		{bearer, "other.example", "", http.StatusForbidden},
		{bearer, "", "https://other.example", http.StatusForbidden},
		{bearer, "", "null", http.StatusForbidden},
	} {
		header := http.Header{"Authorization": {c.authorization}, "Origin": {c.origin}}
		socket, response, err := websocket.Dial(d.ctx, d.address, &websocket.DialOptions{HTTPHeader: header, Host: c.host}) //nolint:bodyclose // Dial closes it
		if response == nil || response.StatusCode != c.want {
			t.Errorf("%+v: %v", c, err)
		}
		if err == nil {
			_ = socket.CloseNow()
		}
	}
	if _, err := client.Dial(d.ctx, d.address+"secret", client.Options{}); err == nil || !strings.Contains(err.Error(), "refuses the token") || strings.Contains(err.Error(), "secret") {
		t.Errorf("a wrong token gave %v", err)
	}
}

func TestWhereNotToListen(t *testing.T) {
	d := newTestDaemon(t, "unix://", playing())
	if info, err := os.Stat(rpc.Socket(d.at.home)); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the socket is %v, %v", info, err)
	}
	file := filepath.Join(d.at.home, "notes")
	must(t, os.WriteFile(file, nil, 0o600))
	for address, want := range map[string]string{
		"unix://":        "another server",
		"unix://" + file: "is not a socket",
		"unix://" + file + strings.Repeat("x", 100): "too long",
		"ws://0.0.0.0:0":    "loopback only",
		"tcp://127.0.0.1:0": "give stdio://",
	} {
		err := rpc.New(d.hub, d.at.home, d.at.dir).Listen(d.ctx, address, os.Stderr, func() error { return nil })
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", address, err, want)
		}
	}
}

func TestEndOfInputEndsTheTurn(t *testing.T) {
	arrived := make(chan struct{})
	d := newTestDaemon(t, "unix://", playing(scripted.Reply{Arrived: arrived, Gate: make(chan struct{})}))
	hub, stop := d.opts.hub(d.at)
	d.hub = hub
	in, typing := io.Pipe()
	go func() {
		defer typing.Close()
		fmt.Fprintf(typing, `%s
			{"id":2,"method":"thread/resume","params":{"threadId":%q}}
			{"id":3,"method":"turn/start","params":{"threadId":%[2]q,"input":[{"type":"text","text":"Hi."}]}}
			`, helloLine, d.embedded().start().id)
		<-arrived
	}()
	var out strings.Builder
	must(t, rpc.New(hub, d.at.home, d.at.dir).Stdio(d.ctx, in, &out, stop))
	lines := strings.Split(strings.TrimSpace(out.String()), "\n")
	if last := lines[len(lines)-1]; !strings.Contains(last, `"turn/completed"`) || !strings.Contains(last, `"status":"interrupted"`) {
		t.Errorf("the server said:\n%s", &out)
	}
}
