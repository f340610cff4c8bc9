package adapters_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/model/adapters"
	model "github.com/lintel/lintel/modules/model/contract"
)

const (
	key     = "sk-test/0123456789"
	partial = `data: {"choices":[{"delta":{"content":"partial"}}]}` + "\n\n"
	fine    = `data: {"choices":[{"delta":{"content":"fine"},"finish_reason":"stop"}]}` + "\n\ndata: [DONE]\n\n"
)

// provider answers each request with the next handler, and after the last with a good reply.
type provider struct {
	url string

	mu       sync.Mutex
	requests []*http.Request
	bodies   []string
}

func serve(t testing.TB, handlers ...http.HandlerFunc) *provider {
	p := &provider{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		p.mu.Lock()
		n := len(p.requests)
		p.requests, p.bodies = append(p.requests, r), append(p.bodies, string(body))
		p.mu.Unlock()
		if n < len(handlers) {
			handlers[n](w, r)
		} else {
			respond(http.StatusOK, fine)(w, r)
		}
	}))
	t.Cleanup(server.Close)
	p.url = server.URL + "/v1"
	return p
}

func (p *provider) seen() ([]*http.Request, []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.requests, p.bodies
}

// respond takes headers as names and values in turn.
func respond(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
		_ = http.NewResponseController(w).Flush()
	}
}

func open(t testing.TB, name string, p model.Provider) model.Model {
	t.Helper()
	m, err := adapters.New(model.Settings{Model: name, Providers: map[string]model.Provider{"a": p, "b": p}})(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func ask(history ...*protocol.Message) model.Request {
	return model.Request{History: append([]*protocol.Message{{Role: protocol.RoleUser, Text: "Go."}}, history...)}
}

func mustStream(t testing.TB, m model.Model, req model.Request) model.Reply {
	t.Helper()
	reply, err := m.Stream(t.Context(), req, func(progress model.Progress) {
		if progress.Retry != nil {
			t.Errorf("retried: %s", progress.Retry.Error.Message)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return reply
}
