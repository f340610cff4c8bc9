// Package wires tests the model module against the scripted server, which enforces each vendor's rules of form.
package wires

import (
	"net/http"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	models "github.com/lintel/lintel/modules/model/adapters"
	model "github.com/lintel/lintel/modules/model/contract"
	server "github.com/lintel/lintel/tools/scripted/adapters"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

// wires are the presets that stand for each wire, with a model that has all of its abilities.
var wires = map[string]string{"chat": "openrouter/openai/gpt-5.5", "responses": "openai/gpt-5.5", "socket": "openai/gpt-5.5", "messages": "anthropic/claude-opus-5"}

// stage is a scripted server, and a thread that talks to it.
type stage struct {
	*testing.T
	scripted.Server
	settings model.Settings
	req      model.Request
	searches []string
	retries  int
}

func play(t *testing.T, script scripted.Script) *stage {
	s, err := server.Serve(script)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	req := model.Request{ThreadID: "thread", System: "Be brief.", Tools: []protocol.ToolSpec{
		{Name: "read", Schema: protocol.JSON(`{"type":"object","properties":{}}`)},
		{Name: "apply_patch", Schema: protocol.JSON(`{"type":"object","properties":{"input":{"type":"string"}}}`), Grammar: "start: /.+/"},
		{Name: "mcp__a.b__" + strings.Repeat("x", 90), Schema: protocol.JSON(`{"oneOf":[{"properties":{"a":{"type":"array"}}},{"properties":{"b":{}}}]}`)},
	}}
	return &stage{T: t, Server: s, req: req}
}

func replies(list ...scripted.Reply) scripted.Script { return scripted.Script{Replies: list} }

func (b *stage) open(wire string) model.Model {
	provider, _, _ := strings.Cut(wires[wire], "/")
	b.settings.Providers = map[string]model.Provider{provider: {BaseURL: b.URL(), WebSocket: new(wire == "socket")}}
	llm, err := (models.Directory{Settings: b.settings, Home: b.TempDir(), Getenv: func(string) string { return "" }, Transport: func(string) http.RoundTripper { return http.DefaultTransport }}).Open(b.Context(), wires[wire])
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = llm.Close() })
	return llm
}

func (b *stage) add(messages ...*protocol.Message) {
	b.req.History = append(b.req.History, messages...)
}

// step adds the reply to the history, and a result for each of its calls.
func (b *stage) step(m model.Model) model.Reply {
	b.Helper()
	var streamed string
	reply, err := m.Stream(b.Context(), b.req, func(p model.Progress) {
		if streamed += p.Text; p.Retry != nil {
			streamed, b.retries = "", b.retries+1
		}
		if p.Search != "" {
			b.searches = append(b.searches, p.Search)
		}
	})
	if err != nil || streamed != reply.Message.Text {
		b.Fatalf("streamed %q, and got %+v, %v", streamed, reply.Message, err)
	}
	b.add(reply.Message)
	for _, call := range reply.Message.Calls {
		b.add(&protocol.Message{Role: protocol.RoleTool, CallID: call.ID, Text: "result"})
	}
	return reply
}

func (b *stage) body(n int) string { return string(b.Requests()[n].Body) }

func (b *stage) has(n int, parts ...string) {
	b.Helper()
	for _, part := range parts {
		if part, absent := strings.CutPrefix(part, "!"); strings.Contains(b.body(n), part) == absent {
			b.Errorf("request %d, for %s (absent: %t), is %.2000s", n, part, absent, b.body(n))
		}
	}
}

func user(text string) *protocol.Message {
	return &protocol.Message{Role: protocol.RoleUser, Text: text}
}

func onEachWire(t *testing.T, test func(t *testing.T, wire string)) {
	for wire := range wires {
		t.Run(wire, func(t *testing.T) { test(t, wire) })
	}
}
