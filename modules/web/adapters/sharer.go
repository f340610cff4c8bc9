package adapters

import (
	"context"
	"fmt"
	"net/http"
	"sync"

	web "github.com/lintel/lintel/modules/web/contract"
)

// Sharer keeps at most one door, which it opens when a thread is shared.
type Sharer struct {
	engine func() (home string, rpc http.Handler)

	mu      sync.Mutex
	options web.Options
	door    *Door
}

// NewSharer does no work. The function engine gives Open's arguments when they are needed.
func NewSharer(options web.Options, engine func() (home string, rpc http.Handler)) *Sharer {
	return &Sharer{options: options, engine: engine}
}

// Share gives the link to a thread. where is an address, "lan", "off", or empty for the present place. A move
// ends the earlier links, unless its address is not this machine's.
func (s *Sharer) Share(ctx context.Context, threadID, where string) (link, fingerprint string, local bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return "", "", false, err
	}
	switch where {
	case "off":
		return "", "", false, s.shut()
	case "lan":
		where = "0.0.0.0"
	}
	if s.door == nil || where != "" && where != s.options.Listen {
		// The old door goes first, since the new one wants its port.
		if err := canListen(where); err != nil {
			return "", "", false, err
		}
		if err := s.shut(); err != nil {
			return "", "", false, err
		}
		home, rpc := s.engine()
		s.options.Listen = where
		if s.door, err = Open(s.options, home, rpc); err != nil {
			return "", "", false, fmt.Errorf("nothing is shared now: %w", err)
		}
	}
	address := s.door.link("token", s.door.guard.secret)
	address.Fragment = threadID
	return address.String(), s.door.fingerprint, s.door.local, nil
}

// Close closes the door, if one is open.
func (s *Sharer) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.shut()
}

// shut returns once the port is free.
func (s *Sharer) shut() error {
	if s.door == nil {
		return nil
	}
	err := s.door.Close()
	<-s.door.failed
	s.door = nil
	return err
}
