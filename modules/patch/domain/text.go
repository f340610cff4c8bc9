package domain

import (
	"bytes"
	"strings"
	"unicode/utf8"

	patch "github.com/lintel/lintel/modules/patch/contract"
)

const bom = "\uFEFF"

// text is a file seen as lines. Its bytes are never decoded or copied.
type text struct {
	data   []byte
	starts []int32 // of each line, and then the end of the last
}

func split(data []byte, from int) *text {
	starts := make([]int32, 0, bytes.Count(data, []byte("\n"))+2)
	for from < len(data) {
		starts = append(starts, int32(from))
		n := bytes.IndexByte(data[from:], '\n')
		if n < 0 {
			break
		}
		from += n + 1
	}
	return &text{data, append(starts, int32(len(data)))}
}

// editable splits a file that is safe to edit as lines. A byte order mark belongs to no line.
func editable(data []byte) (*text, error) {
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")), bytes.HasPrefix(data, []byte("\xfe\xff")):
		return nil, patch.Refuse("it is UTF-16 or UTF-32 text, which cannot be edited safely; convert it to UTF-8 first")
	case isBinary(data):
		return nil, patch.Refuse("it holds NUL bytes, as binary and UTF-16 files do, so it cannot be edited as text")
	case len(data) > patch.MaxFileLines && bytes.Count(data, []byte("\n")) > patch.MaxFileLines:
		return nil, patch.Refuse("it has more than the limit of %d lines", patch.MaxFileLines)
	}
	return split(data, len(data)-len(bytes.TrimPrefix(data, []byte(bom)))), nil
}

func isBinary(data []byte) bool { return bytes.IndexByte(data, 0) >= 0 }

func (t *text) count() int { return len(t.starts) - 1 }

// span returns the lines [from, to) with their endings.
func (t *text) span(from, to int) []byte { return t.data[t.starts[from]:t.starts[to]] }

// line returns a line without its ending. Past the last line it is empty.
func (t *text) line(i int) []byte {
	if i >= t.count() {
		return nil
	}
	return chomp(t.span(i, i+1))
}

func chomp(b []byte) []byte {
	n := len(b)
	if n > 0 && b[n-1] == '\n' {
		if n--; n > 0 && b[n-1] == '\r' {
			n--
		}
	}
	return b[:n]
}

// open reports whether the last line lacks an ending.
func (t *text) open() bool { return t.count() > 0 && t.data[len(t.data)-1] != '\n' }

// ending returns the ending of line i, or of the nearest line that has one.
func (t *text) ending(i int) string {
	last := t.count() - 1
	if t.open() {
		last--
	}
	if i = min(max(i, 0), last); i >= 0 && bytes.HasSuffix(t.span(i, i+1), []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// admit refuses to put UTF-8 into a file in another encoding, where it would read as other letters.
func (t *text) admit(addition string) error {
	if utf8.RuneCountInString(addition) == len(addition) || utf8.Valid(t.data) {
		return nil
	}
	balance := 0
	for _, r := range string(t.data) {
		if r == utf8.RuneError {
			balance--
		} else if r >= utf8.RuneSelf {
			balance++
		}
	}
	if balance > 0 {
		return nil // UTF-8 with stray bytes
	}
	return patch.Refuse("it is not UTF-8, so new text outside ASCII would mix two encodings; keep to ASCII, or convert the file first")
}

func indentOf(s string) string { return s[:len(s)-len(strings.TrimLeft(s, " \t"))] }
