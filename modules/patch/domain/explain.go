package domain

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
)

const (
	shownPlaces = 10
	shownLines  = 12
	shownBytes  = 200
)

// quote shows a line with its white space visible and its control characters harmless.
func quote(s string) string { return strconv.Quote(plaintext.Clip(s, shownBytes)) }

// printable keeps a line fit to copy from, and harmless in a terminal.
func printable(s string) string {
	return plaintext.Mask(plaintext.Clip(s, shownBytes), func(r rune) bool { return r == '\n' || plaintext.Steers(r) })
}

// places names the lines, counted from 0, at which some text starts.
func places(starts []int) string {
	if len(starts) == 1 {
		return fmt.Sprintf("line %d", starts[0]+1)
	}
	var numbers []string
	for _, start := range starts[:min(len(starts), shownPlaces)] {
		numbers = append(numbers, strconv.Itoa(start+1))
	}
	if len(starts) > shownPlaces {
		numbers = append(numbers, "and more")
	}
	return "several places, at lines " + strings.Join(numbers, ", ")
}

// nearest shows the part of the text that is most like the wanted lines, and their first difference.
func nearest(t *text, want []string) string {
	if t.count() == 0 {
		return " The file is empty."
	}
	start, ok := mostLinesShared(t, want)
	if !ok {
		if start, ok = mostAlike(t, want); !ok {
			return " Nothing in the file resembles it; read the file again."
		}
	}
	differs := 0
	for differs < len(want)-1 && start+differs >= 0 && anchorKey(want[differs]) == anchorKey(string(t.line(start+differs))) {
		differs++
	}
	var b strings.Builder
	b.WriteString("\nThe nearest text is:")
	from := max(start, start+differs-shownLines/2, 0)
	for i := from; i < min(from+shownLines, start+len(want), t.count()); i++ {
		fmt.Fprintf(&b, "\n%6d| %s", i+1, printable(string(t.line(i))))
	}
	if at := start + differs; at < 0 || at >= t.count() {
		fmt.Fprintf(&b, "\nThe file has no line there for %s", quote(want[differs]))
	} else if has, wanted := string(t.line(at)), want[differs]; has != wanted {
		skip := max(0, commonPrefix(has, wanted)-shownBytes/2)
		fmt.Fprintf(&b, "\nLine %d is %s\nbut the edit has %s", at+1, quote(has[skip:]), quote(wanted[skip:]))
	}
	return b.String()
}

// mostLinesShared returns the start at which most text agrees, line by line, without regard to white space.
func mostLinesShared(t *text, want []string) (start int, ok bool) {
	var scratch, squeezed []byte
	squeeze := func(line []byte) []byte {
		squeezed = squeezed[:0]
		for field := range bytes.FieldsSeq(folded.key(line, &scratch)) {
			squeezed = append(squeezed, field...)
		}
		return squeezed
	}
	offsets := map[string][]int{}
	for i, l := range want {
		if key := string(squeeze([]byte(l))); len(offsets[key]) < 4 {
			offsets[key] = append(offsets[key], i)
		}
	}
	votes, best := make([]int, t.count()+len(want)), 2 // a lone bracket is no likeness
	for i := range t.count() {
		key := squeeze(t.line(i))
		for _, offset := range offsets[string(key)] {
			v := &votes[i-offset+len(want)]
			if *v += len(key); *v > best {
				best, start, ok = *v, i-offset, true
			}
		}
	}
	return start, ok
}

// mostAlike returns the start at which the longest wanted line shares most pairs of bytes with the text's.
func mostAlike(t *text, want []string) (start int, ok bool) {
	longest := 0
	for i, l := range want {
		if len(l) > len(want[longest]) {
			longest = i
		}
	}
	model := strings.TrimSpace(want[longest])
	pairs := make([]bool, 1<<16)
	for i := 1; i < len(model); i++ {
		pairs[int(model[i-1])<<8|int(model[i])] = true
	}
	best := 0.3
	for i := range t.count() {
		l, shared := bytes.TrimSpace(t.line(i)), 0
		for k := 1; k < len(l); k++ {
			if pairs[int(l[k-1])<<8|int(l[k])] {
				shared++
			}
		}
		if score := 2 * float64(min(shared, len(model))) / float64(len(l)+len(model)+1); score > best {
			best, start, ok = score, i-longest, true
		}
	}
	return start, ok
}

func commonPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
