package domain

import (
	"bytes"
	"slices"

	patch "github.com/lintel/lintel/modules/patch/contract"
)

// fit is the places that remain for a hunk: ascending lines at which its old text starts.
type fit struct {
	starts []int
	level  level
}

// finder places the hunks of one section in the text as it was before any of them.
type finder struct {
	text     *text
	hunks    []Hunk
	shapes   []shape
	patterns [][]string
	found    [levels][][]int // filled when a level is first needed
	outline  *outline
	work     budget
	lastText int // the number of lines without the blank ones at the end
}

func newFinder(t *text, hunks []Hunk) *finder {
	f := &finder{text: t, hunks: hunks, work: budget(4<<20 + 16*t.count()), lastText: t.count()}
	for i := range hunks {
		f.shapes = append(f.shapes, hunks[i].shape())
		f.patterns = append(f.patterns, hunks[i].old())
		f.work += budget(16 * len(hunks[i].lines))
	}
	for f.lastText > 0 && len(bytes.TrimSpace(t.line(f.lastText-1))) == 0 {
		f.lastText--
	}
	f.outline = newOutline(t, hunks, &f.work)
	return f
}

// place returns a fit for each hunk, whose first start is the hunk's only possible place.
func (f *finder) place() ([]fit, error) {
	fits, err := f.fitAll(exact)
	if err != nil {
		return nil, err
	}
	if !f.narrowByOrder(fits) {
		// Hunks may come in any order, unless a looser reading would put them in order elsewhere.
		if loose, err := f.fitAll(folded); err != nil {
			return nil, err
		} else if f.narrowByOrder(slices.Clone(loose)) {
			fits = loose
		}
	}
	for i, fit := range fits {
		if len(fit.starts) > 1 && f.shapes[i].changes {
			return nil, patch.Refuse("hunk %d fits %s. Add lines of context until it fits one, or name the enclosing "+
				`function or class in an "@@ " line above it`, i+1, places(fit.starts))
		}
	}
	return fits, nil
}

func (f *finder) fitAll(strictest level) ([]fit, error) {
	fits := make([]fit, len(f.hunks))
	for i := range f.hunks {
		var err error
		fits[i], err = f.fit(i, strictest)
		if f.work < 0 {
			return nil, patch.Refuse("the hunks fit too many places to weigh; give each more context, or send fewer at once")
		}
		if err != nil {
			return nil, err
		}
	}
	return fits, nil
}

// fit narrows a hunk's places by all that the hunk itself says.
func (f *finder) fit(i int, strictest level) (fit, error) {
	h, size := &f.hunks[i], f.shapes[i].size
	heads, missing := f.outline.follow(h.anchors)
	if missing != "" {
		return fit{}, patch.Refuse("hunk %d: no line matches the anchor %s. Copy the line from the file, outer anchors first.%s",
			i+1, quote(missing), nearest(f.text, []string{missing}))
	}
	if size == 0 {
		return f.insertion(i, heads)
	}
	inside := func(heads []int) fit {
		blocks := f.outline.cover(heads)
		return f.seek(i, strictest, func(start int) bool { return touches(blocks, start, start+size) })
	}
	var found fit
	if heads != nil {
		found = inside(heads)
	}
	if found.starts == nil && heads == nil {
		found = f.seek(i, strictest, nil)
	} else if found.starts == nil {
		found = f.seek(i, strictest, func(start int) bool { return start > heads[0] })
	}
	if found.starts == nil {
		return found, f.mismatch(i)
	}
	if h.header == nil || len(found.starts) == 1 {
		return found, nil
	}
	if at, ok := slices.BinarySearch(found.starts, h.header.start-1); ok {
		found.starts = found.starts[at : at+1]
	} else if heads == nil && h.header.heading != "" {
		heads, _ = f.outline.follow([]string{h.header.heading})
		if under := inside(heads); under.starts != nil && under.level == found.level {
			found = under
		}
	}
	return found, nil
}

// seek returns the places at the strictest level that has any. A nil keep accepts every place.
func (f *finder) seek(i int, strictest level, keep func(start int) bool) fit {
	s, atEnd, count := f.shapes[i], f.hunks[i].atEnd, f.text.count()
	for l := strictest; l < levels; l++ {
		if f.found[l] == nil {
			f.found[l] = seekSequence(f.text, f.patterns, l, &f.work)
		}
		starts := f.found[l][i]
		// Only blank context that follows the changes may lie past the last line.
		if n := len(starts); n > 0 && starts[n-1]+s.size > count && (s.to == s.size || s.size == 1) {
			starts = starts[:n-1]
		}
		if atEnd {
			first, _ := slices.BinarySearch(starts, f.lastText-s.size)
			starts = starts[first:]
			if at, ok := slices.BinarySearch(starts, count-s.size); ok {
				starts = starts[at : at+1]
			}
		}
		if keep != nil && f.work.spend(len(starts)/8) {
			var chosen []int
			for _, start := range starts {
				if keep(start) {
					chosen = append(chosen, start)
				}
			}
			starts = chosen
		}
		if len(starts) > 0 {
			return fit{starts, l}
		}
	}
	return fit{}
}

// insertion places a hunk that has only added lines.
func (f *finder) insertion(i int, heads []int) (fit, error) {
	switch h := &f.hunks[i]; {
	case h.atEnd, f.text.count() == 0, heads == nil && h.header == nil:
		return fit{starts: []int{f.text.count()}}, nil
	case heads != nil:
		for k := range heads {
			heads[k]++
		}
		return fit{starts: heads}, nil
	case h.header.count == 0 && h.header.start <= f.text.count():
		return fit{starts: []int{h.header.start}}, nil
	}
	return fit{}, patch.Refuse("hunk %d has only added lines, and its line numbers do not fit them; add lines of context", i+1)
}

func (f *finder) mismatch(i int) error {
	if starts := f.found[folded][i]; len(starts) > 0 && starts[0]+f.shapes[i].size <= f.text.count() {
		hint := "under its anchor"
		if f.hunks[i].atEnd {
			hint = "at the end of the file"
		}
		return patch.Refuse("hunk %d does not fit %s, where it says that it belongs. It fits %s", i+1, hint, places(starts))
	}
	return patch.Refuse("hunk %d matches nothing. Its kept and removed lines must be the file's own.%s",
		i+1, nearest(f.text, f.patterns[i]))
}

// narrowByOrder keeps the places that let each hunk's changes follow those of the hunk before.
// If there is no such arrangement it reports false and leaves the fits as they are.
func (f *finder) narrowByOrder(fits []fit) bool {
	// gap is the least distance from the start of hunk i to that of the next.
	gap := func(i int) int { return max(f.shapes[i].to, f.shapes[i].from+1) - f.shapes[i+1].from }
	first := make([]int, len(fits))
	for i := 1; i < len(fits); i++ {
		first[i], _ = slices.BinarySearch(fits[i].starts, fits[i-1].starts[first[i-1]]+gap(i-1))
		if first[i] == len(fits[i].starts) {
			return false
		}
	}
	for i := len(fits) - 1; i >= 0; i-- {
		end := len(fits[i].starts)
		if i+1 < len(fits) {
			next := fits[i+1].starts
			end, _ = slices.BinarySearch(fits[i].starts, next[len(next)-1]-gap(i)+1)
		}
		fits[i].starts = fits[i].starts[first[i]:end]
	}
	return true
}
