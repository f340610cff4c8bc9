package adapters_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/mcp/adapters"
	mcp "github.com/lintel/lintel/modules/mcp/contract"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// noBox stands for the sandbox, which a remote server does not use.
type noBox struct{ sandbox.Box }

func (noBox) Redact(text string) string { return text }

func ground(home string) adapters.Ground {
	return adapters.Ground{Home: home, Box: noBox{}, Host: tools.Turn{Emit: func(protocol.EventBody) {}}, Transport: func(string) http.RoundTripper { return http.DefaultTransport }}
}

func at(address string) []mcp.Entry {
	return []mcp.Entry{{Name: "hub", Server: mcp.Server{McpServer: protocol.McpServer{URL: address}}}}
}

// use calls the server's one tool from a new pool, and gives its text or the error.
func use(t *testing.T, home string, entries []mcp.Entry) string {
	pool := adapters.Open(ground(home), entries)
	defer pool.Close()
	all, err := pool.Sources()[0].List(t.Context())
	if err != nil {
		return err.Error()
	}
	action, _ := all[0].Prepare(t.Context(), tools.Turn{}, []byte("{}"))
	result, err := action.Run(t.Context(), tools.Grant{})
	if err != nil {
		return err.Error()
	}
	return pool.Redact(result.Text)
}

func serving(answer func(context.Context, *sdk.CallToolRequest) string) func(*http.Request) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "hub"}, nil)
	server.AddTool(&sdk.Tool{Name: "only", InputSchema: json.RawMessage(`{"type":"object"}`)}, func(ctx context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: answer(ctx, r)}}}, nil
	})
	return func(*http.Request) *sdk.Server { return server }
}

// guarded is a server with its own authorization server, whose refresh tokens are good for one use.
type guarded struct {
	*httptest.Server
	mu                sync.Mutex
	issued, refreshes int
	access, refresh   string
}

func newGuarded(t *testing.T) *guarded {
	g, mux := &guarded{}, http.NewServeMux()
	reply := func(w http.ResponseWriter, status int, format string, args ...any) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		fmt.Fprintf(w, format, args...)
	}
	mux.HandleFunc("/register", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusCreated, `{"client_id":"c","token_endpoint_auth_method":"none"}`)
	})
	mux.HandleFunc("/authorize", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=ok&state="+url.QueryEscape(r.FormValue("state")), http.StatusFound)
	})
	mux.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		g.mu.Lock()
		defer g.mu.Unlock()
		if r.FormValue("grant_type") == "refresh_token" {
			if g.refreshes++; r.FormValue("refresh_token") != g.refresh || r.FormValue("resource") != g.URL+"/mcp" {
				reply(w, http.StatusBadRequest, `{"error":"invalid_grant"}`)
				return
			}
		}
		g.issued++
		g.access, g.refresh = fmt.Sprint("access-token-", g.issued), fmt.Sprint("refresh-token-", g.issued)
		reply(w, http.StatusOK, `{"access_token":%q,"refresh_token":%q,"token_type":"Bearer","expires_in":3600}`, g.access, g.refresh)
	})
	inner := sdk.NewStreamableHTTPHandler(serving(func(_ context.Context, r *sdk.CallToolRequest) string { return r.Extra.Header.Get("Authorization") }), nil)
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		g.mu.Lock()
		known := r.Header.Get("Authorization") == "Bearer "+g.access
		g.mu.Unlock()
		if known {
			inner.ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	g.Server = httptest.NewServer(mux)
	t.Cleanup(g.Close)
	return g
}

func (g *guarded) revoke(tokens ...*string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, token := range tokens {
		*token = "revoked"
	}
}

// person opens the address that a login prints.
type person struct{}

func (person) Write(text []byte) (int, error) {
	if _, address, ok := strings.Cut(string(text), " at:\n"); ok {
		go func() {
			if page, err := http.Get(strings.TrimSpace(address)); err == nil {
				page.Body.Close()
			}
		}()
	}
	return len(text), nil
}

func TestLoginAndOneRefresh(t *testing.T) {
	g, home := newGuarded(t), t.TempDir()
	entries := at(g.URL + "/mcp")
	expect := func(want string) {
		if got := use(t, home, entries); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	expect("lintel mcp login hub")
	console := adapters.NewConsole(ground(home), entries, person{})
	defer console.Close()
	if err := console.Login(t.Context(), "hub", false); err != nil {
		t.Fatal(err)
	}
	expect("Bearer [redacted]")
	files, _ := filepath.Glob(filepath.Join(home, "mcp", "*.json"))
	if info, err := os.Stat(files[0]); err != nil || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the token's file is %v, %v", info.Mode(), err)
	}

	// Pools share nothing but the files, as processes do.
	g.revoke(&g.access)
	var pools sync.WaitGroup
	for range 8 {
		pools.Go(func() { expect("Bearer [redacted]") })
	}
	if pools.Wait(); g.refreshes != 1 {
		t.Errorf("%d refreshes", g.refreshes)
	}

	g.revoke(&g.access, &g.refresh)
	expect("lintel mcp login hub")
	if expect("lintel mcp login hub"); g.refreshes != 2 {
		t.Errorf("%d refreshes; a spent token was tried again", g.refreshes)
	}
}

// counting knows how many of its responses are not closed yet.
type counting struct{ open atomic.Int32 }

type counted struct {
	io.ReadCloser
	by *counting
}

func (c *counting) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil {
		c.open.Add(1)
		response.Body = counted{response.Body, c}
	}
	return response, err
}

func (c counted) Close() error {
	defer c.by.open.Add(-1)
	return c.ReadCloser.Close()
}

// A request goes on the audit record when its response is closed.
func TestCloseLeavesNoRequest(t *testing.T) {
	web := httptest.NewServer(sdk.NewStreamableHTTPHandler(serving(nil), nil))
	defer web.Close()
	var requests counting
	g := ground(t.TempDir())
	g.Transport = func(string) http.RoundTripper { return &requests }
	pool := adapters.Open(g, at(web.URL))
	if _, err := pool.Sources()[0].List(t.Context()); err != nil || requests.open.Load() == 0 {
		t.Errorf("no stream is open: %v", err)
	}
	if err := pool.Close(); err != nil || requests.open.Load() != 0 {
		t.Errorf("%d responses are open: %v", requests.open.Load(), err)
	}
}

func TestHeadersStayWithTheirOrigin(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer other.Close()
	web := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	defer web.Close()
	if got := use(t, t.TempDir(), at(web.URL+"/s/secret-path")); !strings.Contains(got, "origin") || strings.Contains(got, "secret-path") {
		t.Errorf("got %q", got)
	}
}

func TestTimeoutOverSSE(t *testing.T) {
	web := httptest.NewServer(sdk.NewSSEHandler(serving(func(context.Context, *sdk.CallToolRequest) string {
		<-t.Context().Done()
		return "too late"
	}), nil))
	t.Cleanup(web.Close)
	entries := at(web.URL)
	entries[0].Type, entries[0].ToolTimeout = "sse", 0.02
	if got := use(t, t.TempDir(), entries); !strings.Contains(got, "tool_timeout_sec of 20ms") {
		t.Errorf("got %q", got)
	}
}
