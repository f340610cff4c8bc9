package adapters

import (
	"io"
	"os"
	"sync"
)

// tailSize is about how much of the output is searched for signs of a denial.
const tailSize = 8 << 10

// relay copies a command's output to its reader. It goes on reading after the command's exit, or a
// background child would block on a full pipe or die of a broken one.
type relay struct {
	pipe    *os.File
	drained chan struct{}

	mu   sync.Mutex
	to   io.Writer // nil once nobody listens
	tail []byte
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
		r.tail = append(r.tail[max(0, len(r.tail)-tailSize):], data[max(0, len(data)-tailSize):]...)
		if _, err := r.to.Write(data); err != nil {
			r.to = nil
		}
	}
	return len(data), nil
}

// finish delivers what has been written so far and nothing after it, and gives the end of that.
func (r *relay) finish() (tail string) {
	r.awaitDrained()
	r.mu.Lock()
	defer r.mu.Unlock()
	tail, r.to, r.tail = string(r.tail), nil, nil
	return tail
}
