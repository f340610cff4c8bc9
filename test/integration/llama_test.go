//go:build integration

package integration

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/model/adapters"
	model "github.com/lintel/lintel/modules/model/contract"
)

const llamaCommand = "echo $((6 * 7)) | tee answer.txt"

func TestLlama(t *testing.T) {
	llama := startLlama(t)
	t.Run("a call and its follow-up", func(t *testing.T) { llamaCall(t, startRecorder(t, llama, llamaCommand)) })
	for _, wire := range []string{"chat", "responses", "messages"} {
		t.Run("a turn on "+wire, func(t *testing.T) { llamaTurn(t, wire, startRecorder(t, llama, llamaCommand)) })
		t.Run("faults on "+wire, func(t *testing.T) {
			long := model.Request{History: []*protocol.Message{{Role: protocol.RoleUser, Text: strings.Repeat("word ", 5000)}}}
			m := openLlama(t, wire, llama.String(), llamaKey)
			if _, err := m.Stream(t.Context(), long, func(model.Progress) {}); !errors.Is(err, model.ErrOverflow) || m.Info().ContextWindow != 4096 {
				t.Errorf("got %v and %+v, want an overflow and the loaded window", err, m.Info())
			}
			_, err := openLlama(t, wire, llama.String(), "wrong").Stream(t.Context(), long, func(model.Progress) {})
			if err == nil || !strings.Contains(err.Error(), "providers.llama.api_key") {
				t.Errorf("got %v, want the key's setting named", err)
			}
		})
	}
	t.Run("lintel models start", func(t *testing.T) { llamaStart(t) })
}

func openLlama(t *testing.T, wire, address, key string) model.Model {
	t.Helper()
	provider := model.Provider{Wire: wire, BaseURL: address + "/v1", APIKey: key, ExtraBody: map[string]any{"temperature": 0, "max_tokens": 60}}
	m, err := adapters.Directory{
		Settings: model.Settings{Providers: map[string]model.Provider{"llama": provider}},
		Home:     t.TempDir(), Getenv: os.Getenv, Transport: func(string) http.RoundTripper { return http.DefaultTransport },
	}.Open(t.Context(), "llama/smollm2")
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func llamaCall(t *testing.T, proxy *recorder) {
	m := openLlama(t, "chat", proxy.URL, llamaKey)
	req := model.Request{
		System:  "You work in a shell.",
		Tools:   []protocol.ToolSpec{{Name: "exec_command", Description: "Runs a command.", Schema: json.RawMessage(`{"type":"object","properties":{"cmd":{"type":"string"}}}`)}},
		History: []*protocol.Message{{Role: protocol.RoleUser, Text: "Write the answer to a file."}},
	}
	first, err := m.Stream(t.Context(), req, func(model.Progress) {})
	if err != nil {
		t.Fatal(err)
	}
	if len(first.Message.Calls) != 1 || first.Usage.OutputTokens == 0 {
		t.Fatalf("want one call and its usage, got %+v, %+v", first.Message, first.Usage)
	}

	req.History = append(req.History, first.Message, &protocol.Message{Role: protocol.RoleTool, CallID: first.Message.Calls[0].ID, Text: "42"})
	var streamed string
	second, err := m.Stream(t.Context(), req, func(progress model.Progress) { streamed += progress.Text })
	if err != nil {
		t.Fatal(err)
	}
	if streamed == "" || second.Message.Text != streamed || second.Usage.InputTokens <= first.Usage.InputTokens {
		t.Errorf("streamed %q, and the reply is %q with %+v", streamed, second.Message.Text, second.Usage)
	}
	checkLlamaWire(t, proxy.stop())
}

// checkLlamaWire wants two exchanges, of which the second adds llama.cpp's call and its result to the first.
func checkLlamaWire(t *testing.T, exchanges []*exchange) {
	t.Helper()
	var requests [2]struct {
		Tools    json.RawMessage
		Messages []json.RawMessage
	}
	if len(exchanges) != len(requests) {
		t.Fatalf("%d requests, want 2", len(exchanges))
	}
	for i, e := range exchanges {
		if e.status != http.StatusOK || !strings.HasSuffix(e.stream.String(), "data: [DONE]\n\n") {
			t.Fatalf("reply %d: HTTP %d\n%s", i+1, e.status, &e.stream)
		}
		if err := json.Unmarshal(e.request, &requests[i]); err != nil {
			t.Fatal(err)
		}
	}
	before, after := requests[0].Messages, requests[1].Messages
	same := func(a, b json.RawMessage) bool { return bytes.Equal(a, b) }
	if !bytes.Contains(requests[0].Tools, []byte(`"name":"exec_command"`)) || !same(requests[0].Tools, requests[1].Tools) ||
		len(after) != len(before)+2 || !slices.EqualFunc(before, after[:len(before)], same) {
		t.Fatalf("the second request does not extend the first:\n%s\n%s", exchanges[0].request, exchanges[1].request)
	}

	var asked struct {
		Calls []struct {
			ID       string
			Function struct{ Name, Arguments string }
		} `json:"tool_calls"`
	}
	var result struct {
		Content string
		CallID  string `json:"tool_call_id"`
	}
	if err := errors.Join(json.Unmarshal(after[len(before)], &asked), json.Unmarshal(after[len(before)+1], &result)); err != nil || len(asked.Calls) != 1 {
		t.Fatalf("want one call and its result, got %s (%v)", after[len(before):], err)
	}
	call := asked.Calls[0]
	var arguments struct{ Cmd string }
	if err := json.Unmarshal([]byte(call.Function.Arguments), &arguments); err != nil || call.Function.Name != "exec_command" || arguments.Cmd != llamaCommand {
		t.Errorf("the call came back as %+v (%v)", call, err)
	}
	if stream := exchanges[0].stream.String(); !strings.Contains(stream, `"id":"`+call.ID+`"`) || strings.Count(stream, `"arguments"`) < 2 {
		t.Errorf("llama.cpp did not stream call %s in fragments:\n%s", call.ID, stream)
	}
	if result.CallID != call.ID || !strings.Contains(result.Content, "42") {
		t.Errorf("the result of call %s is %+v", call.ID, result)
	}
}
