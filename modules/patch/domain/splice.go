package domain

import (
	"cmp"
	"slices"
	"strings"

	patch "github.com/lintel/lintel/modules/patch/contract"
)

// ApplyHunks returns data with the hunks applied. Every error is a *patch.Refusal about "it", the file.
func ApplyHunks(data []byte, hunks []Hunk) ([]byte, error) {
	t, err := editable(data)
	if err != nil {
		return nil, err
	}
	if t.starts[0] > 0 {
		for _, h := range hunks {
			for i := range h.lines {
				h.lines[i].text = strings.TrimPrefix(h.lines[i].text, bom)
			}
		}
	}
	room := reserve(len(data) + len(data)/16)
	fits, err := newFinder(t, hunks).place()
	if err != nil {
		return nil, err
	}
	r := rewrite{text: t, open: t.open()}
	for i, fit := range fits {
		if err := r.add(&hunks[i], fit.starts[0], fit.level); err != nil {
			return nil, patch.Refuse("hunk %d: %v", i+1, err)
		}
	}
	return r.result(<-room)
}

// reserve gets the memory for a result while the hunks are still being placed: in a large file, touching it
// for the first time takes as long as the copy.
func reserve(size int) <-chan []byte {
	room := make(chan []byte, 1)
	go func() {
		buffer := make([]byte, size)
		clear(buffer)
		room <- buffer[:0]
	}()
	return room
}

// rewrite collects the changes to a text, so that every other byte is copied as it is.
type rewrite struct {
	text    *text
	splices []splice
	open    bool    // the result has no final line ending
	habit   *string // see fileStep
	// growth bounds the bytes added, and measured those read and written to work out indentation.
	growth, measured int
}

// splice puts lines, which have their endings, in the place of a region.
type splice struct {
	region
	lines []byte
}

// add records a hunk whose old text starts at line at.
func (r *rewrite) add(h *Hunk, at int, l level) error {
	lines := h.lines
	if l >= trimmed {
		var err error
		if lines, err = r.reindent(lines, at); err != nil {
			return err
		}
	}
	if h.oldOpen != h.newOpen {
		r.open = h.newOpen
	}
	for i := 0; i < len(lines); {
		if lines[i].op == kept {
			i, at = i+1, at+1
			continue
		}
		s, first := splice{region: region{at, at}}, i
		for ; i < len(lines) && lines[i].op != kept; i++ {
			if lines[i].op == removed {
				s.to++
			}
		}
		// A new line ends like the one that it replaces, or else like the one above it.
		model := s.from
		for _, l := range lines[first:i] {
			if l.op == added {
				s.lines = append(append(s.lines, l.text...), r.text.ending(min(model, s.to-1))...)
				model++
			}
		}
		if r.growth += len(s.lines); r.growth > patch.MaxFileSize {
			return tooLarge()
		}
		r.splices, at = append(r.splices, s), s.to
	}
	return nil
}

func tooLarge() error {
	return patch.Refuse("it would grow past the limit of %d MiB", patch.MaxFileSize>>20)
}

func (r *rewrite) result(room []byte) ([]byte, error) {
	t := r.text
	slices.SortStableFunc(r.splices, func(a, b splice) int { return cmp.Or(a.from-b.from, a.to-b.to) })
	out := append(slices.Grow(room, len(t.data)+r.growth+2), t.data[:t.starts[0]]...)
	var news strings.Builder
	at := 0
	copyTo := func(line int) {
		out = append(out, t.span(at, line)...)
		if line > at && line == t.count() && t.open() {
			out = append(out, t.ending(line)...)
		}
	}
	for _, s := range r.splices {
		if s.from < at {
			return nil, patch.Refuse("two hunks change line %d; merge them into one", s.from+1)
		}
		copyTo(s.from)
		out, at = append(out, s.lines...), s.to
		news.Write(s.lines)
	}
	copyTo(t.count())
	if r.open && t.open() && at < t.count() {
		out = out[:len(out)-len(t.ending(t.count()))]
	} else if r.open {
		out = chomp(out)
	}
	if len(out) > patch.MaxFileSize {
		return nil, tooLarge()
	}
	return out, t.admit(news.String())
}
