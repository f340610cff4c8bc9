package adapters_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
)

// Each file has a stream, the reply that it means and, optionally, that reply as the next request has it.
func TestStreams(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range paths {
		wire := filepath.Base(filepath.Dir(path))
		t.Run(wire+"/"+filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			files := map[string]string{}
			for _, file := range archive.Files {
				files[file.Name] = strings.ReplaceAll(string(file.Data), "\r\n", "\n")
			}
			p := serve(t, respond(http.StatusOK, files["stream"]), respond(http.StatusOK, strings.ReplaceAll(files["stream"], "\n", "\r\n")))
			m := open(t, "a/m", model.Provider{BaseURL: p.url, Wire: wire})
			var reply model.Reply
			for _, ending := range []string{"LF", "CRLF"} {
				reply = mustStream(t, m, ask())
				if got, want := describe(reply), strings.TrimSpace(files["want"]); got != want {
					t.Errorf("with %s:\n%s\nwant:\n%s", ending, got, want)
				}
			}

			own, _ := m.Encode(ask(reply.Message))
			if want := strings.TrimSpace(files["resent"]); want != "" && !strings.HasSuffix(string(own), want+"]}") {
				t.Errorf("sent back:\n%s\nwant:\n%s", own, want)
			}
			other, err := open(t, "b/m", model.Provider{BaseURL: p.url, Wire: wire}).Encode(ask(reply.Message))
			_, history, _ := strings.Cut(string(other), "Go.")
			if err != nil || strings.Contains(history, "reasoning") || strings.Contains(history, "signature") {
				t.Errorf("another provider got %s, %v", other, err)
			}
		})
	}
}

func describe(reply model.Reply) string {
	var lines []string
	add := func(when bool, parts ...any) {
		if when {
			lines = append(lines, strings.TrimSpace(fmt.Sprintln(parts...)))
		}
	}
	add(reply.Message.Reasoning != "", "reasoning", reply.Message.Reasoning)
	add(reply.Message.Text != "", "text", reply.Message.Text)
	for _, call := range reply.Message.Calls {
		add(!call.Cut, "call", call.ID, call.Name, call.Arguments)
		add(call.Cut, "cut call", call.ID, call.Name, call.Arguments)
	}
	add(reply.Cut, "cut")
	add(reply.Usage != protocol.Usage{}, "usage", reply.Usage)
	return strings.Join(lines, "\n")
}

func TestChatRequest(t *testing.T) {
	p := serve(t)
	m := open(t, "a/org/m", model.Provider{BaseURL: p.url + "/?version=2", APIKey: key + "\n", ExtraBody: map[string]any{"seed": 7, "stream_options": nil}})
	req := ask(
		&protocol.Message{Role: protocol.RoleAssistant, Text: "a<b", Calls: []protocol.ToolCall{{ID: "x", Name: "list", Arguments: "{}"}}},
		&protocol.Message{Role: protocol.RoleTool, CallID: "x"},
		&protocol.Message{Role: protocol.RoleNotice, Text: "bad \xff"},
	)
	req.ThreadID, req.System = "thread", "Be brief."
	req.Tools = []protocol.ToolSpec{{Name: "list", Description: "Lists.", Schema: json.RawMessage(`{"type": "object"}`)}}
	mustStream(t, m, req)

	requests, bodies := p.seen()
	const want = `{"model":"org/m","seed":7,"stream":true,` +
		`"tools":[{"type":"function","function":{"name":"list","description":"Lists.","parameters":{"properties":{},"type":"object"}}}],` +
		`"messages":[{"content":"Be brief.","role":"system"},{"content":"Go.","role":"user"},` +
		`{"content":"a<b","role":"assistant","tool_calls":[{"function":{"arguments":"{}","name":"list"},"id":"x","type":"function"}]},` +
		`{"content":"(empty)","role":"tool","tool_call_id":"x"},{"content":"bad \ufffd","role":"user"}]}`
	if bodies[0] != want {
		t.Errorf("sent\n%s\nwant\n%s", bodies[0], want)
	}
	if r := requests[0]; r.RequestURI != "/v1/chat/completions?version=2" || r.Header.Get("Authorization") != "Bearer "+key || r.Header.Get("Session-Id") != "thread" {
		t.Errorf("sent to %s with %v", r.RequestURI, r.Header)
	}
}

func TestMessagesAreEncodedOnceAndTheConnectionIsKept(t *testing.T) {
	p := serve(t)
	m := open(t, "a/m", model.Provider{BaseURL: p.url})
	req := ask()
	mustStream(t, m, req)
	req.History[0].Text = "Changed." // which no caller may do, and only a second encoding would show
	mustStream(t, m, req)
	req.History[0] = &protocol.Message{Role: protocol.RoleUser, Text: "A summary."}
	mustStream(t, m, req)

	requests, bodies := p.seen()
	if bodies[1] != bodies[0] || !strings.HasSuffix(bodies[2], `[{"content":"A summary.","role":"user"}]}`) {
		t.Errorf("sent %q", bodies)
	}
	if requests[0].RemoteAddr != requests[1].RemoteAddr && requests[1].RemoteAddr != requests[2].RemoteAddr {
		t.Error("each request opened a connection")
	}
}

func TestCallIDsAreNewToTheHistory(t *testing.T) {
	call := respond(http.StatusOK, `data: {"choices":[{"delta":{"tool_calls":[{"id":"x","function":{"name":"list"}}]},"finish_reason":"stop"}]}`+"\n\n")
	m := open(t, "a/m", model.Provider{BaseURL: serve(t, call, call).url})
	first := mustStream(t, m, ask()).Message
	if second := mustStream(t, m, ask(first)).Message; first.Calls[0].ID == second.Calls[0].ID {
		t.Errorf("both calls are %q", first.Calls[0].ID)
	}
}

func TestLargeEventWithInvalidUTF8(t *testing.T) {
	text := strings.Repeat("x", 5<<20)
	p := serve(t, respond(http.StatusOK, strings.Replace(fine, "fine", text+"\xff", 1)))
	if got := mustStream(t, open(t, "a/m", model.Provider{BaseURL: p.url}), ask()).Message.Text; got != text+"\uFFFD" {
		t.Errorf("got %d bytes", len(got))
	}
}

func TestChatLosesItsToolsIfToolChoiceIsIgnored(t *testing.T) {
	p := serve(t, respond(http.StatusOK, `data: {"choices":[{"delta":{"content":"Let me look.","tool_calls":[{"id":"x","function":{"name":"list"}}]},"finish_reason":"stop"}]}`+"\n\n"))
	req := ask()
	req.Tools, req.NoCalls = []protocol.ToolSpec{{Name: "list", Schema: json.RawMessage(`{}`)}}, true
	reply, err := open(t, "a/m", model.Provider{BaseURL: p.url}).Stream(t.Context(), req, func(model.Progress) {})
	if _, bodies := p.seen(); err != nil || describe(reply) != "text fine" || !strings.Contains(bodies[0], `"tool_choice":"none"`) || strings.Contains(bodies[1], `"tool`) {
		t.Errorf("got %+v, %v for %q", reply.Message, err, bodies)
	}
}

func TestResponsesLosesItsToolsIfToolChoiceIsIgnored(t *testing.T) {
	reply := func(item string) http.HandlerFunc {
		return respond(http.StatusOK, `data: {"type":"response.output_item.done","item":`+item+"}\n\n"+`data: {"type":"response.completed","response":{}}`+"\n\n")
	}
	p := serve(t, reply(`{"type":"function_call","call_id":"x","name":"list"}`), reply(`{"type":"message","content":[{"text":"fine"}]}`))
	req := ask()
	req.Tools, req.NoCalls = []protocol.ToolSpec{{Name: "list", Schema: json.RawMessage(`{}`)}}, true
	got, err := open(t, "a/m", model.Provider{BaseURL: p.url, Wire: "responses"}).Stream(t.Context(), req, func(model.Progress) {})
	if _, bodies := p.seen(); err != nil || describe(got) != "text fine" || strings.Contains(bodies[1], `"tools"`) {
		t.Errorf("got %+v, %v for %q", got.Message, err, bodies)
	}
}

func TestThinkingIsSwitchedOffOnlyWhereItCanBe(t *testing.T) {
	d := directory(t, model.Settings{Effort: "none"}, "ZAI_API_KEY", "k", "DEEPSEEK_API_KEY", "k")
	for name, want := range map[string]string{
		"zai/glm-5.3": `"reasoning_effort":"low"`, "zai-coding/glm-5.3": `"type":"enabled"`,
		"zai/glm-5.2": `"type":"disabled"`, "zai-coding/glm-4.7": `"type":"disabled"`, "deepseek/deepseek-v4-pro": `"type":"disabled"`,
	} {
		if body, err := mustOpen(t, d, name).Encode(ask()); err != nil || !strings.Contains(string(body), want) {
			t.Errorf("%s got %s, %v", name, body, err)
		}
	}
}
