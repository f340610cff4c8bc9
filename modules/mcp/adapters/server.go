package adapters

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	mcp "github.com/lintel/lintel/modules/mcp/contract"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

const (
	defaultStartup = 30 * time.Second
	defaultCall    = 5 * time.Minute
	maxError       = 2 << 10
)

var (
	errSlow  = errors.New("it was not ready within its startup_timeout_sec")
	errLogin = errors.New("it needs a login")
	errEnded = errors.New("it was shut down")
)

// server is one entry of a pool, over all its connections.
type server struct {
	mcp.Entry
	pool   *pool
	prefix string
	calls  calls
	// listed says that the model may know of the tools as they were, and briefed that it has the server's instructions.
	listed, briefed atomic.Bool

	mu     sync.Mutex
	link   *link
	warned string
}

func (s *server) enabled() bool { return s.Enabled == nil || *s.Enabled }

func (s *server) current() *link {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.link
}

// dial gives the current link, after replacing one that is spent. It is nil if the server must not run.
func (s *server) dial(spent func(*link) bool) *link {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.enabled() || s.pool.life.Err() != nil {
		return nil
	}
	if s.link == nil || spent(s.link) {
		s.link = newLink(s, s.link)
	}
	return s.link
}

// ready waits for a connection. Each need tries a failed server again, unless that would mean
// another wait for its whole time-out.
func (s *server) ready(ctx context.Context) (*link, error) {
	l := s.dial(func(l *link) bool {
		err := l.failure()
		return err != nil && !errors.Is(err, errSlow)
	})
	if l == nil {
		return nil, errors.New("it is disabled")
	}
	return l, l.await(ctx)
}

func (s *server) tools(ctx context.Context) ([]tools.Tool, error) {
	l, err := s.ready(ctx)
	if err != nil {
		return nil, errors.New(s.explain(err))
	}
	l.refresh()
	s.listed.Store(true)
	return l.offer.Load().tools, nil
}

func (s *server) status() protocol.McpStatus {
	status := protocol.McpStatus{Name: s.Name, Origin: string(s.Origin), State: protocol.McpStarting}
	l, err := s.current(), s.Fault
	if l != nil {
		err = l.failure()
	}
	switch {
	case !s.enabled():
		status.State = protocol.McpDisabled
	case errors.Is(err, errLogin):
		status.State, status.Error = protocol.McpNeedsLogin, s.explain(err)
	case err != nil:
		status.State, status.Error = protocol.McpFailed, s.explain(err)
	case l != nil && l.offer.Load() != nil:
		status.State, status.Tools, status.Error = protocol.McpConnected, l.offer.Load().shown, l.offer.Load().doubt
	}
	return status
}

// explain words an error without secrets, of which a URL may hold one in any part.
func (s *server) explain(err error) string {
	if errors.Is(err, errLogin) {
		return fmt.Sprintf("%v; the user can run: lintel mcp login %s", errLogin, s.Name)
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	text := err.Error()
	if s.URL != "" {
		text = strings.ReplaceAll(text, s.URL, "its url")
	}
	return plaintext.Clip(s.pool.Redact(text), maxError)
}

// warn tells the user of a fault, but not of the same one twice running. The format takes the server's name first.
func (s *server) warn(format, fault string) {
	message := fmt.Sprintf(format, s.Name, fault)
	s.mu.Lock()
	fresh := s.warned != message
	s.warned = message
	s.mu.Unlock()
	if fresh {
		s.pool.Host.Emit(protocol.Warning{Message: message})
	}
}

// notify tells the model of a change, at most once for each time that it has looked at the tools.
func (s *server) notify(format string, args ...any) {
	if s.listed.Swap(false) {
		s.pool.Host.Emit(protocol.Notice{Text: fmt.Sprintf(format, args...)})
	}
}

func seconds(given float64, usual time.Duration) time.Duration {
	if given == 0 {
		return usual
	}
	return time.Duration(min(given, 1e9) * float64(time.Second))
}
