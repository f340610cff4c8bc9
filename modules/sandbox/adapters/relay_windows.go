package adapters

import (
	"io"
	"os"
	"time"
)

// awaitDrained gives the copy a moment: a read of an anonymous pipe cannot be interrupted here, and
// a background child may keep the pipe open for ever.
func (r *relay) awaitDrained() {
	select {
	case <-r.drained:
	case <-time.After(250 * time.Millisecond):
	}
}

// copyBuffered has nothing to do, as the copy is never interrupted.
func copyBuffered(io.Writer, *os.File) {}
