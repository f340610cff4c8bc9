// Package domain holds the pure parts of running a tool.
package domain

import (
	"bytes"
	"fmt"
	"strings"
)

// MaxOutput is the most bytes of one result that the model gets.
const MaxOutput = 40_000

// kept leaves room for the note between the head and the tail.
const kept = MaxOutput/2 - 100

// Output keeps the head and the tail of a stream of any length, in bounded memory.
type Output struct {
	head, tail []byte
	total      int
}

// Write implements io.Writer and never fails.
func (o *Output) Write(p []byte) (int, error) {
	o.total += len(p)
	n := min(len(p), kept-len(o.head))
	o.head = append(o.head, p[:n]...)
	o.tail = append(o.tail, p[max(n, len(p)-kept):]...)
	if len(o.tail) > 2*kept {
		o.tail = append(o.tail[:0], o.tail[len(o.tail)-kept:]...)
	}
	return len(p), nil
}

// String gives valid UTF-8 of at most MaxOutput bytes.
func (o *Output) String() string {
	tail := o.tail[max(0, len(o.tail)-kept):]
	if bytes.IndexByte(o.head, 0) >= 0 {
		return fmt.Sprintf("[%d bytes of binary output]", o.total)
	}
	gap := ""
	if left := o.total - len(o.head) - len(tail); left > 0 {
		gap = fmt.Sprintf("\n[... %d bytes left out ...]\n", left)
	}
	return strings.ToValidUTF8(string(o.head)+gap+string(tail), "?")
}
