// Package adapters connects to MCP servers, through the official SDK.
package adapters

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	mcp "github.com/lintel/lintel/modules/mcp/contract"
	"github.com/lintel/lintel/modules/mcp/domain"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// warmDelay keeps the servers' start out of the way of a thread's first request.
const warmDelay = 100 * time.Millisecond

// Ground is what servers are reached with.
type Ground struct {
	// Home is Lintel's state folder, and Dir the working folder.
	Home, Dir string
	Box       sandbox.Box
	// Transport makes requests, and puts them on record with the reason why.
	Transport func(why string) http.RoundTripper
	// Host takes notices, warnings, and the questions that no call has caused.
	Host tools.Turn
	// Vet, if set, is asked before each start of a local server.
	Vet func(mcp.Entry) error
	// NoQuestions declines whatever a server asks the user.
	NoQuestions bool
}

type pool struct {
	Ground
	servers []*server
	life    context.Context
	end     context.CancelFunc

	mu      sync.Mutex
	secrets []string // the longest first, since one may hold another
}

// Open gives a thread its servers. It does no I/O.
func Open(ground Ground, entries []mcp.Entry) mcp.Pool { return open(ground, entries) }

func open(ground Ground, entries []mcp.Entry) *pool {
	p := &pool{Ground: ground}
	p.life, p.end = context.WithCancel(context.Background())
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name)
		p.conceal(domain.Secrets(entry.Server)...)
	}
	for i, prefix := range domain.Prefixes(names) {
		p.servers = append(p.servers, &server{Entry: entries[i], pool: p, prefix: prefix})
	}
	return p
}

func (p *pool) Warm() {
	time.AfterFunc(warmDelay, func() {
		for _, s := range p.servers {
			s.dial(func(*link) bool { return false })
		}
	})
}

func (p *pool) Sources() (sources []tools.Source) {
	for _, s := range p.servers {
		if s.enabled() {
			sources = append(sources, tools.Source{Hint: s.prefix + "*", Prefix: s.prefix, List: s.tools})
		}
	}
	return sources
}

func (p *pool) Handlers() []protocol.Handler {
	return []protocol.Handler{
		protocol.Handle(protocol.McpServerList, func(context.Context, protocol.ThreadRef) (protocol.Page[protocol.McpStatus], error) {
			return protocol.Page[protocol.McpStatus]{Data: p.statuses()}, nil
		}),
		protocol.Handle(protocol.McpServerRestart, func(ctx context.Context, params protocol.McpServerRestartParams) (protocol.McpStatus, error) {
			s, err := p.find(params.Server)
			if err != nil {
				return protocol.McpStatus{}, err
			}
			if l := s.dial(func(*link) bool { return true }); l != nil {
				_ = l.await(ctx) // the status tells of a failure
			}
			return s.status(), ctx.Err()
		}),
		protocol.Handle(protocol.McpPromptList, p.listPrompts),
		protocol.Handle(protocol.McpPromptGet, p.getPrompt),
	}
}

func (p *pool) statuses() []protocol.McpStatus {
	all := []protocol.McpStatus{}
	for _, s := range p.servers {
		all = append(all, s.status())
	}
	slices.SortFunc(all, func(a, b protocol.McpStatus) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

func (p *pool) find(name string) (*server, error) {
	for _, s := range p.servers {
		if s.Name == name {
			return s, nil
		}
	}
	return nil, protocol.Errorf(protocol.CodeNotFound, "there is no MCP server %q; lintel mcp list shows those that there are", name)
}

// conceal adds to the values that Redact replaces.
func (p *pool) conceal(secrets ...string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, secret := range secrets {
		if secret != "" && !slices.Contains(p.secrets, secret) {
			p.secrets = append(slices.Clone(p.secrets), secret)
			slices.SortFunc(p.secrets, func(a, b string) int { return len(b) - len(a) })
		}
	}
}

func (p *pool) Redact(text string) string {
	p.mu.Lock()
	secrets := p.secrets
	p.mu.Unlock()
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, "[redacted]")
	}
	return p.Box.Redact(text)
}

func (p *pool) Close() error {
	p.end()
	for _, s := range p.servers {
		if l := s.current(); l != nil {
			<-l.over
		}
	}
	return nil
}
