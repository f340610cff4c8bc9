package adapters

import (
	"context"
	"net/http"
	"sync"

	web "github.com/lintel/lintel/modules/web/contract"
)

// Sharer opens one door, when a thread is first shared.
type Sharer struct {
	options web.Options
	engine  func() (home string, rpc http.Handler)

	mu   sync.Mutex
	door *Door
}

// NewSharer does no work. The function engine gives Open's arguments when they are needed.
func NewSharer(options web.Options, engine func() (home string, rpc http.Handler)) *Sharer {
	return &Sharer{options: options, engine: engine}
}

// Share gives the link to a thread. The link is all that the user sees, so it also holds the fingerprint
// of a self-made certificate.
func (s *Sharer) Share(ctx context.Context, threadID string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return "", err
	}
	if s.door == nil {
		home, rpc := s.engine()
		door, err := Open(s.options, home, rpc)
		if err != nil {
			return "", err
		}
		s.door = door
	}
	link := s.door.link(s.door.guard.secret)
	if s.door.fingerprint != "" {
		link.RawQuery += "&sha256=" + s.door.fingerprint
	}
	link.Fragment = threadID
	return link.String(), nil
}

// Close closes the door, if one was opened.
func (s *Sharer) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.door == nil {
		return nil
	}
	return s.door.Close()
}
