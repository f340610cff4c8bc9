package show

import (
	"unicode"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/lintel/lintel/modules/tui/domain/text"
)

// longestCompared bounds the work for one pair of lines.
const longestCompared = 600

// markWords pairs each run of removed lines with the added lines after it, in order, and tints what differs.
func markWords(lines []diffLine, code []text.Line) {
	runEnd := func(from int, sign byte) int {
		for from < len(lines) && lines[from].sign == sign {
			from++
		}
		return from
	}
	for start := 0; start < len(lines); {
		middle := runEnd(start, '-')
		end := runEnd(middle, '+')
		// A line that is unlike its partner may be like one a little further on.
		const lookahead = 4
		for old, next := start, middle; old < middle; old++ {
			for now := next; now < min(end, next+lookahead); now++ {
				if markPair(&code[old], &code[now]) {
					next = now + 1
					break
				}
			}
		}
		start = max(end, start+1)
	}
}

// markPair reports whether the lines are alike enough to be marked.
func markPair(old, now *text.Line) bool {
	before, after := old.String(), now.String()
	if len(before)+len(after) > 2*longestCompared {
		return false
	}
	var words []string
	codes := map[string]rune{}
	encode := func(s string) (encoded []rune) {
		for _, word := range splitWords(s) {
			if _, known := codes[word]; !known {
				codes[word], words = rune(len(words)), append(words, word)
			}
			encoded = append(encoded, codes[word])
		}
		return encoded
	}
	marked := [2]text.Line{*old, *now}
	var at [2]int
	same, differing := 0, 0
	for _, diff := range diffmatchpatch.New().DiffMainRunes(encode(before), encode(after), false) {
		size, ink := 0, 0
		for _, code := range diff.Text {
			if size += len(words[code]); words[code] != " " {
				ink += len(words[code])
			}
		}
		side, tint := 0, text.RemovedWord
		switch diff.Type {
		case diffmatchpatch.DiffEqual:
			at[0], at[1], same = at[0]+size, at[1]+size, same+2*ink
			continue
		case diffmatchpatch.DiffInsert:
			side, tint = 1, text.AddedWord
		}
		marked[side] = marked[side].Restyle(at[side], at[side]+size, func(s *text.Style) { s.Tint = tint })
		at[side], differing = at[side]+size, differing+ink
	}
	if same < differing {
		return false
	}
	*old, *now = marked[0], marked[1]
	return true
}

// splitWords keeps runs of letters and digits together, and marks with what they follow.
func splitWords(s string) (words []string) {
	start, joined := 0, false
	for i, r := range s {
		inWord := r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || r > unicode.MaxASCII
		if i > 0 && (!inWord || !joined) {
			words, start = append(words, s[start:i]), i
		}
		joined = inWord
	}
	if start < len(s) {
		words = append(words, s[start:])
	}
	return words
}
