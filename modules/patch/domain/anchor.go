package domain

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// region is the lines [from, to).
type region struct{ from, to int }

// outline finds the lines that anchors name, and the blocks that those lines open.
type outline struct {
	text   *text
	work   *budget
	heads  []head // the lines that may answer an anchor, sorted by key and then by line
	blocks map[int]int
}

type head struct {
	key  string
	line int
}

func anchorKey(anchor string) string { return string(folded.key([]byte(anchor), new([]byte))) }

func newOutline(t *text, hunks []Hunk, work *budget) *outline {
	o := &outline{text: t, work: work, blocks: map[int]int{}}
	var keys []string
	for _, h := range hunks {
		for _, anchor := range h.anchors {
			keys = append(keys, anchorKey(anchor))
		}
		if h.header != nil && h.header.heading != "" {
			keys = append(keys, anchorKey(h.header.heading))
		}
	}
	if len(keys) == 0 {
		return o
	}
	shortest := len(slices.MinFunc(keys, func(a, b string) int { return len(a) - len(b) }))
	wanted := map[string]bool{}
	for _, key := range keys {
		wanted[key[:shortest]] = true
	}
	var scratch []byte
	for i := range t.count() {
		if key := folded.key(t.line(i), &scratch); len(key) >= shortest && wanted[string(key[:shortest])] {
			o.heads = append(o.heads, head{string(key), i})
		}
	}
	slices.SortFunc(o.heads, func(a, b head) int { return cmp.Or(strings.Compare(a.key, b.key), a.line-b.line) })
	return o
}

// named returns the ascending lines that an anchor names: those that equal it, or else those that
// start with it at the end of a word, or else all that start with it. Indentation never counts,
// since writers often leave it out of an anchor.
func (o *outline) named(anchor string, keep func(line int) bool) []int {
	key := anchorKey(anchor)
	first, _ := slices.BinarySearchFunc(o.heads, key, func(h head, key string) int { return strings.Compare(h.key, key) })
	var whole, words, rest []int
	for _, h := range o.heads[first:] {
		if !strings.HasPrefix(h.key, key) || len(whole) > 0 && h.key != key || !o.work.spend(1) {
			break
		}
		switch {
		case !keep(h.line):
		case h.key == key:
			whole = append(whole, h.line)
		case !isWordByte(h.key[len(key)]):
			words = append(words, h.line)
		default:
			rest = append(rest, h.line)
		}
	}
	for _, lines := range [][]int{whole, words, rest} {
		if len(lines) > 0 {
			slices.Sort(lines)
			return lines
		}
	}
	return nil
}

func isWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// follow returns the lines that the last of a stack of anchors names, or else the anchor that names none.
func (o *outline) follow(anchors []string) (lines []int, missing string) {
	for i, anchor := range anchors {
		outer := lines
		blocks := o.cover(outer)
		lines = o.named(anchor, func(l int) bool {
			_, same := slices.BinarySearch(outer, l)
			return i == 0 || !same && touches(blocks, l, l+1)
		})
		if lines == nil && i > 0 {
			lines = o.named(anchor, func(l int) bool { return l > outer[0] })
		}
		if lines == nil {
			return nil, anchor
		}
	}
	return lines, ""
}

// cover returns the blocks of ascending lines as ascending regions that do not overlap.
func (o *outline) cover(lines []int) []region {
	var regions []region
	for _, l := range lines {
		end, ok := o.blocks[l]
		if !ok {
			end = o.blockEnd(l)
			o.blocks[l] = end
		}
		if n := len(regions); n > 0 && l <= regions[n-1].to {
			regions[n-1].to = max(regions[n-1].to, end)
		} else {
			regions = append(regions, region{l, end})
		}
	}
	return regions
}

// touches reports whether any of the lines [from, to) lies in one of the regions.
func touches(regions []region, from, to int) bool {
	i, _ := slices.BinarySearchFunc(regions, from+1, func(r region, l int) int { return r.to - l })
	return i < len(regions) && regions[i].from < to
}

// blockEnd returns the line after the block that a line opens; one that opens none owns the next line.
// A block that ended too soon would hide a rival place, so labels, comments and string literals at
// the margin do not end it.
func (o *outline) blockEnd(start int) int {
	end, braces, margin := start+2, 0, 0
	quoted, continued := false, false
	for i := start; i < o.text.count(); i++ {
		raw := o.text.line(i)
		if !o.work.spend(1 + len(raw)/256) {
			break
		}
		code, literal := bytes.TrimSpace(raw), quoted
		if len(code) == 0 || i > start && !literal && (code[0] == '#' || bytes.HasPrefix(code, []byte("//"))) {
			if len(code) > 0 && margin < len(raw)-len(bytes.TrimLeft(raw, " \t")) {
				end = i + 1
			}
			continue
		}
		if (bytes.Count(code, []byte("`"))+bytes.Count(code, []byte(`"""`))+bytes.Count(code, []byte("'''")))%2 == 1 {
			quoted = !quoted
		}
		if before, _, ok := bytes.Cut(code, []byte(" //")); ok {
			code = bytes.TrimSpace(before)
		}
		indent, first, last := len(raw)-len(bytes.TrimLeft(raw, " \t")), code[0], code[len(code)-1]
		closes := strings.IndexByte("})]", first) >= 0
		switch {
		case i == start:
			margin = indent
		case literal || indent > margin || first == '{' || continued:
		case closes && strings.IndexByte("{([:", last) < 0:
			return i + 1
		case !closes && braces <= 0:
			return end
		}
		// A decorator belongs to the declaration under it.
		continued = first == '@' && indent == margin
		if !literal && first == '}' && i > start {
			braces--
		}
		if !literal && last == '{' {
			braces++
		}
		end = max(end, i+1)
	}
	return end
}
