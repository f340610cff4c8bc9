// Package domain holds the pure parts of running a tool.
package domain

import (
	"fmt"
	"strings"

	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
)

const (
	maxOutput = 40_000
	minOutput = 3_000
)

// Limit is the most bytes of one result for a model with this many tokens of context: about an eighth of
// a small window.
func Limit(contextWindow int) int {
	if contextWindow <= 0 {
		return maxOutput
	}
	return min(maxOutput, max(minOutput, contextWindow/2))
}

// Excerpt keeps the head and the tail of a text of any length, in bounded memory.
type Excerpt struct {
	// Limit is the most bytes that Text can give.
	Limit      int
	head, tail []byte
	total      int
}

// Add appends to the text.
func (e *Excerpt) Add(text string) {
	e.total += len(text)
	n := min(len(text), e.Limit-len(e.head))
	e.head = append(e.head, text[:n]...)
	e.tail = append(e.tail, text[max(n, len(text)-e.Limit):]...)
	if len(e.tail) > 2*e.Limit {
		e.tail = append(e.tail[:0], e.tail[len(e.tail)-e.Limit:]...)
	}
}

// Len is the length of all that was added.
func (e *Excerpt) Len() int { return e.total }

// Text gives valid UTF-8 of at most limit bytes. The note in the place of a middle that is left out ends
// with saved.
func (e *Excerpt) Text(limit int, saved string) string {
	kept := string(e.head) + string(e.tail)
	if limit = min(limit, e.Limit); e.total <= limit {
		return strings.ToValidUTF8(kept, "?")
	}
	const note = "\n[... %d bytes left out%s ...]\n"
	half := max(0, limit-len(fmt.Sprintf(note, e.total, saved))) / 2
	head, tail := kept[:half], kept[len(kept)-half:]
	if i := strings.LastIndexByte(head, '\n'); i > half/2 {
		head = head[:i]
	}
	if i := strings.IndexByte(tail, '\n'); i < half/2 {
		tail = tail[i+1:]
	}
	head, tail = strings.ToValidUTF8(head, ""), strings.ToValidUTF8(tail, "")
	return head + fmt.Sprintf(note, e.total-len(head)-len(tail), saved) + tail
}

// Shorten is an Excerpt of a whole text.
func Shorten(text string, limit int, saved string) string {
	e := Excerpt{Limit: limit}
	e.Add(text)
	return e.Text(limit, saved)
}

// FirstLine is a text in one short line.
func FirstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return plaintext.Clip(line, 160)
}
