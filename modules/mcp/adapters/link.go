package adapters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lintel/lintel/modules/mcp/domain"
	version "github.com/lintel/lintel/modules/version/contract"
)

const (
	// grace is how long a server has to end by itself.
	grace = 500 * time.Millisecond
	// lastHandshake is the newest version of MCP that starts with initialize.
	lastHandshake = "2025-11-25"
)

// link is one connection to a server, from its first attempt to its end.
type link struct {
	server *server
	life   context.Context
	end    context.CancelCauseFunc
	// ready is closed once session and offer are set, and over once nothing of the link is left.
	ready, over chan struct{}
	session     *sdk.ClientSession
	// A link has either a process or requests.
	process  *process
	requests *tether

	offer   atomic.Pointer[offer]
	stale   atomic.Bool
	changed chan struct{}
	listing sync.Mutex
}

// newLink connects in the background, once the previous link, if any, has gone.
func newLink(s *server, previous *link) *link {
	l := &link{server: s, ready: make(chan struct{}), over: make(chan struct{}), changed: make(chan struct{}, 1)}
	l.life, l.end = context.WithCancelCause(s.pool.life)
	go func() {
		defer close(l.over)
		if previous != nil {
			previous.end(errEnded)
			<-previous.over
		}
		l.run()
		if err := l.failure(); !errors.Is(err, errEnded) && s.pool.life.Err() == nil {
			s.warn("The MCP server %s is not available: %s", s.explain(err))
		}
	}()
	return l
}

// failure is why the link has ended, or nil.
func (l *link) failure() error { return context.Cause(l.life) }

func (l *link) await(ctx context.Context) error {
	select {
	case <-l.ready:
	case <-l.over:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	return l.failure()
}

func (l *link) run() {
	// The transport outlives the link by the time that a farewell takes. One that never got ready gets none.
	wire, cut := context.WithCancel(context.WithoutCancel(l.life))
	defer func() {
		cut()
		l.process.wait()
		l.requests.wait()
	}()
	impatient := context.AfterFunc(l.life, cut)
	limit := time.AfterFunc(l.startup(), func() { l.end(errSlow) })
	err := l.connect(wire)
	limit.Stop()
	if err != nil {
		l.end(l.process.blame(err))
	} else {
		impatient()
		if doubt := l.offer.Load().doubt; doubt != "" {
			l.server.warn("The MCP server %s is connected, but %s", doubt)
		}
		close(l.ready)
		l.follow()
	}
	if l.session == nil {
		return
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = l.session.Close() // nothing more is wanted of it
		l.process.wait()
	}()
	select {
	case <-done:
	case <-wire.Done():
	case <-time.After(grace):
	}
}

func (l *link) startup() time.Duration { return seconds(l.server.StartupTimeout, defaultStartup) }

func (l *link) connect(ctx context.Context) (err error) {
	s := l.server
	switch {
	case s.Fault != nil:
		return s.Fault
	case s.Command == "":
		l.requests = &tether{base: newBearer(s), ctx: ctx}
		l.session, err = l.client().Connect(ctx, s.remote(l.requests), nil)
	default:
		// Some older servers die of a first request other than initialize.
		for _, spoken := range []string{"", lastHandshake} {
			if l.process, err = s.start(ctx); err != nil {
				return err
			}
			l.session, err = l.client().Connect(ctx, l.process.transport, &sdk.ClientSessionOptions{ProtocolVersion: spoken})
			if err == nil || !l.process.exited() {
				break
			}
		}
	}
	if err != nil {
		return err
	}
	first, err := l.list(ctx)
	l.offer.Store(first)
	return err
}

func implementation() *sdk.Implementation {
	return &sdk.Implementation{Name: "lintel", Version: version.Running().Number}
}

func (l *link) client() *sdk.Client {
	outdate := func() {
		l.stale.Store(true)
		select {
		case l.changed <- struct{}{}:
		default:
		}
	}
	can := &sdk.ClientCapabilities{Elicitation: &sdk.ElicitationCapabilities{Form: &sdk.FormElicitationCapabilities{}, URL: &sdk.URLElicitationCapabilities{}}}
	local := l.server.Command != ""
	if local { // a remote server has no business with this machine's paths
		can.RootsV2 = &sdk.RootCapabilities{} //nolint:staticcheck // servers of earlier versions ask for roots
	}
	client := sdk.NewClient(implementation(), &sdk.ClientOptions{
		Capabilities:             can,
		ElicitationHandler:       l.elicit,
		ToolListChangedHandler:   func(context.Context, *sdk.ToolListChangedRequest) { outdate() },
		PromptListChangedHandler: func(context.Context, *sdk.PromptListChangedRequest) { outdate() },
	})
	if local {
		root := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(l.server.pool.Dir), "/")}
		client.AddRoots(&sdk.Root{URI: root.String()}) //nolint:staticcheck // as above
	}
	// Other older servers never answer a request that they do not know.
	client.AddSendingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			if method == "server/discover" {
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(ctx, l.startup()/2)
				defer cancel()
			}
			return next(ctx, method, request)
		}
	})
	return client
}

// follow keeps the offer fresh until the link ends.
func (l *link) follow() {
	lost := make(chan error, 1)
	go func() { lost <- l.session.Wait() }()
	for {
		select {
		case <-l.life.Done():
			return
		case <-l.changed:
			l.refresh()
		case err := <-lost:
			if l.failure() == nil {
				l.server.notify("The MCP server behind %s* has stopped. The next call connects anew, without its earlier state.", l.server.prefix)
			}
			l.end(l.process.blame(fmt.Errorf("the connection was lost: %w", cmp.Or(err, sdk.ErrConnectionClosed))))
			return
		}
	}
}

// refresh lists the offer again if the server has said that it changed. If that fails, the old one
// stays until the next need.
func (l *link) refresh() {
	l.listing.Lock()
	defer l.listing.Unlock()
	if !l.stale.Swap(false) {
		return
	}
	ctx, cancel := context.WithTimeout(l.life, l.startup())
	defer cancel()
	fresh, err := l.list(ctx)
	if err != nil {
		l.stale.Store(true)
		return
	}
	if changes := domain.Changes(l.offer.Swap(fresh).findable(), fresh.findable()); changes != "" {
		l.server.notify("MCP tools have changed; %s. tool_search gives their arguments.", changes)
	}
}
