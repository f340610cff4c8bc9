// Package app reads and writes thread logs, wherever their bytes are kept.
package app

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/lintel/lintel/modules/storage/domain"
)

// Source holds a log and its values.
type Source interface {
	io.ReaderAt
	// Value gives nothing, and no error, for a value that it does not have.
	Value(hash string) ([]byte, error)
}

// Reader reads the first Size bytes of a log. What follows their last line feed is a torn tail, or a
// record that is still being written, and is passed over.
type Reader struct {
	Source
	Size int64
}

// raw is a whole line that is not decoded yet. Its text holds only until the next line is read.
type raw struct {
	n      int
	kind   domain.Type
	text   []byte
	offset int64
}

func (l raw) end() int64 { return l.offset + int64(len(l.text)) }

func peek(text []byte, offset int64) (raw, error) {
	n, kind, err := domain.Peek(text)
	if err != nil {
		err = fmt.Errorf("at byte %d: %w", offset, err)
	}
	return raw{n, kind, text, offset}, err
}

func (r Reader) decode(l raw) (domain.Line, error) {
	var line domain.Line
	text, err := domain.Expand(l.text, r.Value)
	if err == nil {
		line, err = domain.Decode(text)
	}
	if err != nil {
		return line, fmt.Errorf("record %d: %w", l.n, err)
	}
	return line, nil
}

// scanner reads lines forward.
type scanner struct {
	in     *bufio.Reader
	offset int64
}

func (r Reader) from(offset int64, buffer int) *scanner {
	return &scanner{bufio.NewReaderSize(io.NewSectionReader(r, offset, r.Size-offset), buffer), offset}
}

// next gives io.EOF after the last whole line.
func (s *scanner) next() (raw, error) {
	text, err := s.in.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		var rest []byte
		text = bytes.Clone(text)
		rest, err = s.in.ReadBytes('\n')
		text = append(text, rest...)
	}
	if err != nil {
		return raw{}, err
	}
	s.offset += int64(len(text))
	return peek(text, s.offset-int64(len(text)))
}

// forward yields the lines from an offset on. It goes on after a damaged one.
func (r Reader) forward(offset int64) iter.Seq2[raw, error] {
	return func(yield func(raw, error) bool) {
		for in := r.from(offset, int(min(64<<10, r.Size-offset))); ; {
			l, err := in.next()
			if errors.Is(err, io.EOF) || !yield(l, err) || l.text == nil {
				return
			}
		}
	}
}

// backward yields the lines from the last to the first. It goes on after a damaged one.
func (r Reader) backward() iter.Seq2[raw, error] {
	return func(yield func(raw, error) bool) {
		var unread []byte
		for start, chunk := r.Size, 8<<10; start > 0; chunk = min(2*chunk, 256<<10) {
			more := min(start, int64(max(chunk, len(unread))))
			start -= more
			unread = slices.Grow(unread, int(more))[:int(more)+len(unread)]
			copy(unread[more:], unread)
			if _, err := r.ReadAt(unread[:more], start); err != nil {
				yield(raw{}, err)
				return
			}
			for len(unread) > 0 {
				cut := bytes.LastIndexByte(unread[:len(unread)-1], '\n') + 1
				if cut == 0 && start > 0 {
					break
				}
				if text := unread[cut:]; text[len(text)-1] == '\n' && !yield(peek(text, start+int64(cut))) {
					return
				}
				unread = unread[:cut]
			}
		}
	}
}

// finder finds lines by number, quickest in rising order.
type finder struct {
	Reader
	in   *scanner
	last int
}

func (f *finder) find(n int, kinds ...domain.Type) (domain.Line, error) {
	const near = 64
	if f.in == nil || n <= f.last || n > f.last+near {
		f.in = f.from(f.before(n), 16<<10)
	}
	for {
		l, err := f.in.next()
		if l.text == nil && !errors.Is(err, io.EOF) {
			return domain.Line{}, err
		}
		if f.last = cmp.Or(l.n, f.last); l.text != nil && l.n < n {
			continue
		}
		for _, kind := range kinds {
			if l.n == n && l.kind == kind {
				return f.decode(l)
			}
		}
		return domain.Line{}, fmt.Errorf("record %d: %w: the %s is missing", n, domain.ErrDamaged, kinds[0])
	}
}

// before bisects the log for the start of a line shortly before line n, or of that line.
func (r Reader) before(n int) int64 {
	low, high := int64(0), r.Size
	for high-low > 16<<10 {
		middle := low + (high-low)/2
		in := r.from(middle, 4<<10)
		_, _ = in.next() // the rest of the line that middle falls in
		if l, err := in.next(); err == nil && l.n <= n && l.offset < high {
			low = l.offset
		} else {
			high = middle
		}
	}
	return low
}
