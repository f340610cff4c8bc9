package domain

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// difference says that some lines of one text stand where other lines of a second do.
type difference struct{ old, new region }

// window is the most lines of a side that go-diff sees at once, since its time is quadratic in them.
const window = 256

type comparison struct {
	a, b        *text
	differences []difference
}

// compare returns the ascending differences between two texts, line endings included.
// Lines that stand once in each text are paired first, and go-diff works on what lies between.
func compare(a, b *text) []difference {
	c := comparison{a: a, b: b}
	rest := c.trim(difference{region{0, a.count()}, region{0, b.count()}})
	for _, pair := range c.landmarks(rest) {
		c.between(difference{region{rest.old.from, pair[0]}, region{rest.new.from, pair[1]}})
		rest.old.from, rest.new.from = pair[0]+1, pair[1]+1
	}
	c.between(rest)
	return c.differences
}

func (c *comparison) trim(d difference) difference {
	both := func() bool { return d.old.from < d.old.to && d.new.from < d.new.to }
	same := func(i, k int) bool { return bytes.Equal(c.a.span(i, i+1), c.b.span(k, k+1)) }
	for both() && same(d.old.from, d.new.from) {
		d.old.from, d.new.from = d.old.from+1, d.new.from+1
	}
	for both() && same(d.old.to-1, d.new.to-1) {
		d.old.to, d.new.to = d.old.to-1, d.new.to-1
	}
	return d
}

// landmarks returns the longest ascending run of pairs of lines that are unique on both sides.
func (c *comparison) landmarks(d difference) [][2]int {
	if d.old.to-d.old.from <= window && d.new.to-d.new.from <= window {
		return nil
	}
	type sighting struct{ inOld, inNew, old, new int32 }
	var seen []sighting
	index := map[string]int32{}
	for i := d.old.from; i < d.old.to; i++ {
		if k, ok := index[string(c.a.span(i, i+1))]; ok {
			seen[k].inOld++
		} else {
			index[string(c.a.span(i, i+1))] = int32(len(seen))
			seen = append(seen, sighting{inOld: 1, old: int32(i)})
		}
	}
	for i := d.new.from; i < d.new.to; i++ {
		if k, ok := index[string(c.b.span(i, i+1))]; ok {
			seen[k].inNew, seen[k].new = seen[k].inNew+1, int32(i)
		}
	}
	seen = slices.DeleteFunc(seen, func(s sighting) bool { return s.inOld != 1 || s.inNew != 1 })
	var tails []int // tails[n] ends the best run of n+1 pairs
	before := make([]int, len(seen))
	for i, s := range seen {
		n, _ := slices.BinarySearchFunc(tails, s.new, func(k int, line int32) int { return int(seen[k].new - line) })
		if n == len(tails) {
			tails = append(tails, i)
		}
		tails[n], before[i] = i, tails[max(n-1, 0)]
	}
	pairs := make([][2]int, len(tails))
	for n := len(tails) - 1; n >= 0; n-- {
		i := tails[n]
		pairs[n], tails[max(n-1, 0)] = [2]int{int(seen[i].old), int(seen[i].new)}, before[i]
	}
	return pairs
}

func (c *comparison) between(d difference) {
	for d = c.trim(d); d.old.from < d.old.to && d.new.from < d.new.to; d = c.trim(d) {
		letters := map[string]rune{}
		spell := func(t *text, r region) (word []rune) {
			for i := r.from; i < min(r.to, r.from+window); i++ {
				letter, ok := letters[string(t.span(i, i+1))]
				if !ok {
					letter = rune(len(letters))
					letters[string(t.span(i, i+1))] = letter
				}
				word = append(word, letter)
			}
			return word
		}
		a, b := spell(c.a, d.old), spell(c.b, d.new)
		if slices.Min(b) > slices.Max(a) { // no line in common
			c.record(&d, len(a), len(b))
			continue
		}
		// The far half of a window is compared again, with what follows it in view.
		whole, start := len(a) < window && len(b) < window, d
		for _, step := range new(diffmatchpatch.DiffMatchPatch).DiffMainRunes(a, b, false) {
			switch n := utf8.RuneCountInString(step.Text); step.Type {
			case diffmatchpatch.DiffDelete:
				c.record(&d, n, 0)
			case diffmatchpatch.DiffInsert:
				c.record(&d, 0, n)
			case diffmatchpatch.DiffEqual:
				d.old.from, d.new.from = d.old.from+n, d.new.from+n
			}
			if !whole && max(d.old.from-start.old.from, d.new.from-start.new.from) >= window/2 {
				break
			}
		}
	}
	c.record(&d, d.old.to-d.old.from, d.new.to-d.new.from)
}

// record takes the first lines of each side of rest as a difference.
func (c *comparison) record(rest *difference, gone, come int) {
	d := difference{region{rest.old.from, rest.old.from + gone}, region{rest.new.from, rest.new.from + come}}
	rest.old.from, rest.new.from = d.old.to, d.new.to
	if n := len(c.differences); n > 0 && c.differences[n-1].old.to == d.old.from {
		c.differences[n-1].old.to, c.differences[n-1].new.to = d.old.to, d.new.to
	} else if gone+come > 0 {
		c.differences = append(c.differences, d)
	}
}
