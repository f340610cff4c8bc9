package adapters_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
)

const (
	ollamaText = `{"message":{"content":"fine"},"done":true,"done_reason":"length"}` + "\n"
	ollamaCall = `{"message":{"role":"assistant","content":"","thinking":"Hm."},"done":false}
{"message":{"content":"Let me ","tool_calls":[{"id":"x","function":{"index":0,"name":"list","arguments":{"b":1,"a":"<"}}}]},"done":false}
{"message":{"content":"look.","tool_calls":[{"function":{"index":0,"name":"read","arguments":{}}}]},"done":false}
{"message":{"content":""},"done":true,"done_reason":"stop","prompt_eval_count":10,"eval_count":2}
`
)

// ollama serves "mute", which cannot call tools, "plain", and "able", which also sees and thinks, and lists one that is not local.
// None is loaded until it is asked for. It answers /api/chat with replies, in turn.
// A test that has Lintel find the server runs in a synctest bubble, where the half second for that cannot run out.
func ollama(t *testing.T, version string, replies ...string) (settings model.Settings, bodies <-chan string) {
	var loaded atomic.Value
	loaded.Store("")
	sent, turn, mux := make(chan string, 10), atomic.Int32{}, http.NewServeMux()
	answer := func(path string, body func(name string) string) {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			var asked struct{ Model string }
			_ = json.NewDecoder(r.Body).Decode(&asked)
			_, _ = io.WriteString(w, body(strings.TrimSuffix(asked.Model, ":latest")))
		})
	}
	answer("/api/version", func(string) string { return `{"version":"` + version + `"}` })
	answer("/v1/models", func(string) string {
		return `{"data":[{"id":"far:120b-cloud"},{"id":"mute:latest"},{"id":"plain:latest"},{"id":"able:latest"}]}`
	})
	answer("/api/ps", func(string) string { return fmt.Sprintf(`{"models":[%s]}`, loaded.Load()) })
	answer("/api/generate", func(name string) string {
		loaded.Store(`{"name":"` + name + `:latest","context_length":8192}`)
		return `{"done":true}`
	})
	answer("/api/show", func(name string) string {
		return `{"capabilities":["completion"` + map[string]string{"far:120b-cloud": `,"tools"`, "plain": `,"tools"`, "able": `,"tools","vision","thinking"`}[name] + `]}`
	})
	mux.HandleFunc("/api/chat", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sent <- string(body)
		reply, status := replies[turn.Add(1)-1], http.StatusOK
		if strings.HasPrefix(reply, `{"error"`) {
			status = http.StatusBadRequest
		}
		respond(status, reply, "Content-Type", "application/x-ndjson")(w, r)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return model.Settings{LocalServers: "ollama=" + server.URL}, sent
}

func TestOllamaNeverCutsAPrompt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		settings, bodies := ollama(t, "0.12.6", `{"error":"the input length exceeds the context length"}`)
		settings.ContextWindow, settings.Providers = 100_000, map[string]model.Provider{"ollama": {Wire: "responses"}}
		m := mustOpen(t, directory(t, settings), "plain")
		_, err := m.Stream(t.Context(), ask(), func(model.Progress) {})
		if !errors.Is(err, model.ErrOverflow) || !strings.Contains(err.Error(), "OLLAMA_CONTEXT_LENGTH") || m.Info().ContextWindow != 8192 {
			t.Fatalf("got %v for %+v", err, m.Info())
		}
		if body := <-bodies; !strings.Contains(body, `"shift":false,"stream":true,"truncate":false`) {
			t.Errorf("sent %s", body)
		}

		settings, _ = ollama(t, "0.12.5")
		if _, err := directory(t, settings).Open(t.Context(), "plain"); err == nil || !strings.Contains(err.Error(), "upgrade it to 0.12.6") {
			t.Errorf("one that cannot refuse gave %v", err)
		}
	})
}

func TestOllamaCallAndItsFollowUp(t *testing.T) {
	settings, _ := ollama(t, "0.0.0", ollamaCall)
	settings.Effort = "max"
	settings.Providers = map[string]model.Provider{"ollama": {ExtraBody: map[string]any{"seed": 7}, Models: map[string]model.Traits{"able": {ContextWindow: 32768}}}}
	d := directory(t, settings)
	m := mustOpen(t, d, "ollama/able")
	reply := mustStream(t, m, ask())
	want := "reasoning Hm.\ntext Let me look.\n" + `call x list {"b":1,"a":"<"}` + "\ncall call00002 read {}\nusage " +
		fmt.Sprint(protocol.Usage{InputTokens: 10, OutputTokens: 2, TotalTokens: 12})
	if got := describe(reply); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}

	var dot bytes.Buffer
	if err := png.Encode(&dot, image.NewGray(image.Rect(0, 0, 1, 1))); err != nil {
		t.Fatal(err)
	}
	req := ask(reply.Message,
		&protocol.Message{Role: protocol.RoleTool, CallID: "x", Text: "one", Images: []protocol.Image{{MediaType: "image/png", Data: dot.Bytes()}}},
		&protocol.Message{Role: protocol.RoleTool, CallID: "call00002", Text: "two"})
	req.MaxOutput = 50
	own, _ := m.Encode(req)
	want = `{"model":"able","options":{"num_ctx":32768,"num_predict":50,"seed":7},"seed":7,"shift":false,"stream":true,"think":"high","truncate":false,` +
		`"messages":[{"content":"Go.","role":"user"},{"content":"Let me look.","role":"assistant","thinking":"Hm.","tool_calls":[` +
		`{"function":{"arguments":{"b":1,"a":"<"},"name":"list"},"id":"x"},{"function":{"arguments":{},"name":"read"},"id":"call00002"}]},` +
		`{"content":"one","role":"tool","tool_call_id":"x","tool_name":"list"},{"content":"two","role":"tool","tool_call_id":"call00002","tool_name":"read"},` +
		`{"content":"The result of call x has this image.","images":["iVBOR`
	if !strings.HasPrefix(string(own), want) {
		t.Errorf("sent\n%s\nwant\n%s", own, want)
	}
	other, _ := mustOpen(t, d, "ollama/plain").Encode(req)
	if text := string(other); strings.Contains(text, `"think`) || strings.Contains(text, `"images"`) || !strings.Contains(text, "cannot see images") {
		t.Errorf("a model that neither thinks nor sees got %s", text)
	}
}

func TestOllamaLosesItsToolsIfItCallsOneWhenAskedForText(t *testing.T) {
	settings, bodies := ollama(t, "0.24.0", ollamaCall, ollamaText, ollamaText)
	m, req := mustOpen(t, directory(t, settings), "ollama/plain"), ask()
	req.Tools, req.NoCalls = []protocol.ToolSpec{{Name: "list", Schema: json.RawMessage(`{}`)}}, true
	if reply, err := m.Stream(t.Context(), req, func(model.Progress) {}); err != nil || describe(reply) != "text fine\ncut" {
		t.Fatalf("got %+v, %v", reply, err)
	}
	req.NoCalls = false
	mustStream(t, m, req)
	for _, want := range []bool{true, false, true} {
		if body := <-bodies; strings.Contains(body, `"tools"`) != want {
			t.Errorf("sent %s", body)
		}
	}
}

func TestOllamaThatTakesNoEffortStillThinks(t *testing.T) {
	settings, bodies := ollama(t, "0.12.6", `{"error":"think value \"high\" is not supported for this model"}`, ollamaText)
	settings.Effort = "high"
	if _, err := mustOpen(t, directory(t, settings), "ollama/able").Stream(t.Context(), ask(), func(model.Progress) {}); err != nil {
		t.Fatal(err)
	}
	if first, second := <-bodies, <-bodies; !strings.Contains(first, `"think":"high"`) || !strings.Contains(second, `"think":true`) {
		t.Errorf("sent %s, then %s", first, second)
	}
}

func TestOllamasOwnOptionsJoinLintels(t *testing.T) {
	settings, _ := ollama(t, "0.24.0")
	settings.Providers = map[string]model.Provider{"ollama": {ExtraBody: map[string]any{"options": map[string]any{"num_ctx": 32768.0, "seed": 7}}}}
	m, req := mustOpen(t, directory(t, settings), "ollama/plain"), ask()
	req.MaxOutput = 50
	if body, _ := m.Encode(req); m.Info().ContextWindow != 32768 || !strings.Contains(string(body), `"options":{"num_ctx":32768,"num_predict":50,"seed":7}`) {
		t.Errorf("sent %s for %+v", body, m.Info())
	}
}

func TestOllamasDefaultCanCallTools(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		settings, _ := ollama(t, "0.24.0")
		var table strings.Builder
		if err := directory(t, settings).PrintModels(t.Context(), &table); err != nil ||
			strings.Contains(table.String(), "cloud") || !strings.HasSuffix(strings.Join(strings.Fields(table.String()), " "), "* ollama/plain:latest - - ollama/mute:latest - - ollama/able:latest - -") {
			t.Errorf("got %v\n%s", err, &table)
		}

		empty := local(t, func(string) string { return `{"data":null}` })
		if _, err := directory(t, model.Settings{LocalServers: "ollama=" + empty}).Open(t.Context(), ""); err == nil || !strings.Contains(err.Error(), "Ollama is running but has none") {
			t.Errorf("got %v", err)
		}
	})
}
