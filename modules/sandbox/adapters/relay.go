package adapters

import (
	"io"
	"os"
	"sync"
)

// relay copies a command's output to its reader. It goes on reading after the command's exit, or a
// background child would block on a full pipe or die of a broken one.
type relay struct {
	pipe    *os.File
	drained chan struct{}

	mu sync.Mutex
	to io.Writer // nil once nobody listens
}

func startRelay(pipe *os.File, to io.Writer) *relay {
	r := &relay{pipe: pipe, to: to, drained: make(chan struct{})}
	go func() {
		defer pipe.Close()
		if _, err := io.Copy(r, pipe); err != nil {
			copyBuffered(r, pipe)
		}
		close(r.drained)
		_, _ = io.Copy(r, pipe)
	}()
	return r
}

func (r *relay) Write(data []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.to != nil {
		if _, err := r.to.Write(data); err != nil {
			r.to = nil
		}
	}
	return len(data), nil
}

// finish delivers what has been written so far, and nothing after it.
func (r *relay) finish() {
	r.awaitDrained()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.to = nil
}
