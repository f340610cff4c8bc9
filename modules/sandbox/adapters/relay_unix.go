//go:build unix

package adapters

import (
	"io"
	"os"
	"syscall"
	"time"
)

// awaitDrained interrupts the copy, since a background child may keep the pipe open for ever.
func (r *relay) awaitDrained() {
	_ = r.pipe.SetReadDeadline(time.Now()) // fails only if the copy is already over
	<-r.drained
}

// copyBuffered copies what the pipe holds without waiting for more. It stops at the most that a
// pipe can hold, in case a child keeps filling it.
func copyBuffered(to io.Writer, pipe *os.File) {
	_ = pipe.SetReadDeadline(time.Time{})
	raw, err := pipe.SyscallConn()
	if err != nil {
		return
	}
	_ = raw.Control(func(fd uintptr) {
		buffer := make([]byte, 32<<10)
		for left := 1 << 20; left > 0; {
			n, _ := syscall.Read(int(fd), buffer)
			if n <= 0 {
				return
			}
			_, _ = to.Write(buffer[:n])
			left -= n
		}
	})
}
