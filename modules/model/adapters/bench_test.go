package adapters_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
)

func BenchmarkStep(b *testing.B) {
	long := ask()
	for range 1000 {
		long.History = append(long.History, &protocol.Message{Role: protocol.RoleUser, Text: strings.Repeat("if a < b {\n", 100)})
	}
	fragment := `data: {"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":"text"}}]}}]}` + "\n\n"
	opening := strings.Replace(fragment, `"arguments"`, `"name":"f","arguments"`, 1)
	for _, c := range []struct {
		name   string
		wire   string
		req    model.Request
		stream string
	}{
		{"short", "chat", ask(), fine},
		{"1000 messages", "chat", long, fine},
		{"10000 text events", "chat", ask(), strings.Repeat(partial, 10000) + fine},
		{"10000 call events", "chat", ask(), opening + strings.Repeat(fragment, 10000) + fine},
		{"1000 messages to Ollama", "ollama", long, ollamaText},
		{"10000 lines from Ollama", "ollama", ask(), strings.Repeat(`{"message":{"role":"assistant","content":"partial"},"done":false}`+"\n", 10000) + ollamaText},
	} {
		b.Run(c.name, func(b *testing.B) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				respond(http.StatusOK, c.stream, "Content-Type", map[string]string{"chat": "text/event-stream", "ollama": "application/x-ndjson"}[c.wire])(w, r)
			}))
			defer server.Close()
			m := open(b, "a/m", model.Provider{BaseURL: server.URL, Wire: c.wire})
			b.ReportAllocs()
			for b.Loop() {
				mustStream(b, m, c.req)
			}
		})
	}
}
