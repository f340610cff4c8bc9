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
	return mustOpen(t, directory(t, model.Settings{Model: name, ContextWindow: 100_000, Providers: map[string]model.Provider{"a": p, "b": p}}), "")
}

func mustOpen(t testing.TB, d adapters.Directory, name string) model.Model {
	t.Helper()
	m, err := d.Open(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = m.Close() })
	return m
}

// directory takes environment variables as names and values in turn. It can reach only loopback.
func directory(t testing.TB, settings model.Settings, environ ...string) adapters.Directory {
	getenv := func(name string) string {
		for i := 0; i < len(environ); i += 2 {
			if environ[i] == name {
				return environ[i+1]
			}
		}
		return ""
	}
	own := &http.Transport{} // a connection must not outlast its synctest bubble in a shared pool
	loopback := transport(func(r *http.Request) (*http.Response, error) {
		if r.URL.Hostname() != "127.0.0.1" {
			t.Errorf("a request for %s", r.URL.Host)
			return nil, http.ErrNotSupported
		}
		return own.RoundTrip(r)
	})
	return adapters.Directory{Settings: settings, Home: t.TempDir(), Getenv: getenv, Transport: func(string) http.RoundTripper { return loopback }}
}

type transport func(*http.Request) (*http.Response, error)

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) { return t(r) }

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
