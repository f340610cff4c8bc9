//go:build linux

// Package acp drives lintel acp as an editor does, and asserts on all that the editor is shown.
package acp

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	wire "github.com/coder/acp-go-sdk"

	"github.com/lintel/lintel/test/puppet"
)

type object = map[string]any

type message struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  *wire.RequestError
}

type editor struct {
	puppet.Stage
	t       *testing.T
	in      io.WriteCloser
	pipe    io.Closer
	out     *bufio.Reader
	hangUp  func()
	lastID  int
	session string
	// shown has a line for each update and question since the last call of screen.
	shown []string
	// reply answers the agent's next request, and seen hears of each line.
	reply any
	seen  func(line string)
}

func startEditor(t *testing.T, stage puppet.Stage, capabilities object, flags ...string) *editor {
	t.Helper()
	cmd := stage.Command("lintel", append([]string{"acp"}, flags...)...)
	cmd.Stderr = os.Stderr
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	e := &editor{Stage: stage, t: t, in: in, pipe: out, out: bufio.NewReader(out), seen: func(string) {}}
	e.hangUp = func() {
		e.hangUp = func() {}
		in.Close()
		_, _ = io.Copy(io.Discard, e.out)
		if err := cmd.Wait(); err != nil {
			t.Errorf("after the editor hung up: %v", err)
		}
	}
	t.Cleanup(func() { e.hangUp() })
	e.must("initialize", object{"protocolVersion": 1, "clientCapabilities": capabilities})
	return e
}

// newSession starts an editor that has one session.
func newSession(t *testing.T, flags ...string) *editor {
	t.Helper()
	e := startEditor(t, puppet.Start(t), object{}, flags...)
	e.open()
	return e
}

func (e *editor) open(servers ...object) {
	e.t.Helper()
	e.session = e.must("session/new", object{"cwd": e.Work, "mcpServers": append([]object{}, servers...)})["sessionId"].(string)
}

func (e *editor) send(m object) {
	m["jsonrpc"] = "2.0"
	if err := json.NewEncoder(e.in).Encode(m); err != nil {
		e.t.Fatal(err)
	}
}

func (e *editor) request(method string, params object) (result object, refusal *wire.RequestError) {
	e.t.Helper()
	e.lastID++
	e.send(object{"id": e.lastID, "method": method, "params": params})
	for {
		var m message
		line, err := e.out.ReadBytes('\n')
		if err != nil || json.Unmarshal(line, &m) != nil {
			e.t.Fatalf("read %q: %v, after:\n%s", line, err, e.screen())
		}
		if m.Method == "" {
			_ = json.Unmarshal(m.Result, &result)
			return result, m.Error
		}
		if shown := strings.ReplaceAll(describe(m), e.Work, "$WORK"); shown != "" {
			e.shown = append(e.shown, shown)
			e.seen(shown)
		}
		if m.ID != nil && e.reply != nil {
			e.send(object{"id": m.ID, "result": e.reply})
		}
	}
}

func (e *editor) must(method string, params object) object {
	e.t.Helper()
	result, refusal := e.request(method, params)
	if refusal != nil {
		e.t.Fatal(method, refusal)
	}
	return result
}

func (e *editor) words(text string) object {
	return object{"sessionId": e.session, "prompt": []object{{"type": "text", "text": text}}}
}

func (e *editor) prompt(text, stopReason string) {
	e.t.Helper()
	if got := e.must("session/prompt", e.words(text))["stopReason"]; got != stopReason {
		e.t.Errorf("the turn ended with %v, want %s:\n%s", got, stopReason, e.screen())
	}
}

func (e *editor) choose(option string) {
	e.reply = object{"outcome": object{"outcome": "selected", "optionId": option}}
}

func (e *editor) screen() string {
	screen := strings.Join(e.shown, "\n")
	e.shown = nil
	return screen
}

// shows checks that the screen holds these pieces in order.
func (e *editor) shows(pieces ...string) {
	e.t.Helper()
	screen := e.screen()
	rest := screen
	for _, piece := range pieces {
		var found bool
		if _, rest, found = strings.Cut(rest, piece); !found {
			e.t.Errorf("%q is missing or out of order in:\n%s", piece, screen)
			return
		}
	}
}

// describe gives a message in a line, without its ids.
func describe(m message) string {
	var params struct {
		Update, ToolCall, RequestedSchema object
		Options                           []struct{ OptionID string }
	}
	_ = json.Unmarshal(m.Params, &params)
	switch m.Method {
	case "session/update":
		return fmt.Sprint(params.Update["sessionUpdate"], " ", values(params.Update))
	case "session/request_permission":
		return fmt.Sprint("ask ", params.Options, " ", values(params.ToolCall))
	case "elicitation/create":
		return "form " + values(params.RequestedSchema)
	}
	return ""
}

func values(value any) string {
	var parts []string
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			parts = append(parts, values(element))
		}
	case object:
		for _, key := range strings.Fields("kind status title description path line oldText newText text mimeType content entries locations currentModeId configOptions currentValue properties colour size") {
			if inner, ok := value[key]; ok {
				parts = append(parts, values(inner))
			}
		}
	default:
		return strings.NewReplacer("```\n", "<", "\n```", ">", "\n", `\n`).Replace(fmt.Sprint(value))
	}
	return strings.Join(parts, " ")
}
