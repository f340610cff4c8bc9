package domain

import (
	"bytes"
	"encoding/binary"
	"unicode"
	"unicode/utf8"
)

// level is how strictly two lines are compared. Each accepts all that the one before it accepts.
type level int

const (
	exact level = iota
	trimmedRight
	trimmed
	folded
	levels
)

// key returns what the level compares of a line. The result may live in scratch.
func (l level) key(line []byte, scratch *[]byte) []byte {
	switch l {
	case exact:
		return line
	case trimmedRight:
		if n := len(line); n > 0 && line[n-1] > ' ' && line[n-1] < utf8.RuneSelf {
			return line
		}
		return bytes.TrimRightFunc(line, unicode.IsSpace)
	case trimmed:
		return bytes.TrimSpace(line)
	}
	line = bytes.TrimSpace(line)
	out, done := (*scratch)[:0], 0
	for i := 0; i < len(line); i++ {
		if line[i] < 0xc2 {
			continue
		}
		r, size := utf8.DecodeRune(line[i:])
		if plain := fold(r); plain != 0 {
			out, done = append(append(out, line[done:i]...), plain), i+size
		}
	}
	if done == 0 {
		return line
	}
	*scratch = append(out, line[done:]...)
	return *scratch
}

// fold returns the ASCII form of a typographic dash, quote or space, and 0 for any other rune.
func fold(r rune) byte {
	switch {
	case r >= 0x2010 && r <= 0x2015, r == 0x2212:
		return '-'
	case r >= 0x2018 && r <= 0x201b:
		return '\''
	case r >= 0x201c && r <= 0x201f:
		return '"'
	case r == 0xa0, r >= 0x2002 && r <= 0x200a, r == 0x202f, r == 0x205f, r == 0x3000:
		return ' '
	}
	return 0
}

// budget is the work that is left for one file. Only matches are charged to it, so it runs out only
// where very many hunks each fit very many places, which would otherwise take quadratic time.
type budget int

func (b *budget) spend(n int) bool {
	*b -= budget(n)
	return *b >= 0
}

// automaton is an Aho-Corasick automaton whose letters are lines. State 0 is the root.
type automaton struct {
	letters map[string]int32
	// sketches rules out most lines of a file more cheaply than letters does.
	// At the root only the lines that open a pattern matter, which are fewer still.
	sketches, openers [1 << 13]bool
	next              map[[2]int32]int32
	states            []state
}

type state struct {
	depth    int
	fallback int32 // the longest proper suffix that is a state
	report   int32 // the longest suffix, itself included, that is a whole pattern
	starts   []int
}

func sketch(key []byte) int {
	n := len(key)
	if n < 4 {
		return n
	}
	ends, middle := binary.LittleEndian.Uint32(key[n-4:]), binary.LittleEndian.Uint32(key[(n-4)/2:])
	return int((uint64(ends)<<32 | uint64(middle+uint32(n))) * 0x9e3779b97f4a7c15 >> 51)
}

func (a *automaton) step(from, letter int32) int32 {
	for {
		if to, ok := a.next[[2]int32{from, letter}]; ok || from == 0 {
			return to
		}
		from = a.states[from].fallback
	}
}

// newAutomaton also returns the state in which each pattern ends.
func newAutomaton(patterns [][]string, l level) (*automaton, []int32) {
	a := &automaton{letters: map[string]int32{}, next: map[[2]int32]int32{}, states: make([]state, 1)}
	type edge struct{ from, letter, to int32 }
	var byDepth [][]edge
	var scratch []byte
	ends := make([]int32, len(patterns))
	for i, pattern := range patterns {
		var at int32
		for depth, s := range pattern {
			key := l.key([]byte(s), &scratch)
			if depth == 0 {
				a.openers[sketch(key)] = true
			}
			letter, ok := a.letters[string(key)]
			if !ok {
				letter = int32(len(a.letters))
				a.letters[string(key)], a.sketches[sketch(key)] = letter, true
			}
			to, ok := a.next[[2]int32{at, letter}]
			if !ok {
				to = int32(len(a.states))
				a.next[[2]int32{at, letter}] = to
				a.states = append(a.states, state{depth: depth + 1})
				if depth == len(byDepth) {
					byDepth = append(byDepth, nil)
				}
				byDepth[depth] = append(byDepth[depth], edge{at, letter, to})
			}
			at = to
		}
		ends[i], a.states[at].report = at, at
	}
	for _, edges := range byDepth {
		for _, e := range edges {
			s := &a.states[e.to]
			if e.from != 0 {
				s.fallback = a.step(a.states[e.from].fallback, e.letter)
			}
			if s.report == 0 {
				s.report = a.states[s.fallback].report
			}
		}
	}
	return a, ends
}

// seekSequence returns, for each pattern, the ascending lines at which it starts, in one pass over
// the text. A pattern may end on the empty line that an editor shows after the last one.
// The results are shared between equal patterns, and are incomplete if the budget runs out.
func seekSequence(t *text, patterns [][]string, l level, work *budget) [][]int {
	a, ends := newAutomaton(patterns, l)
	var scratch []byte
	var at int32
	for i := 0; i <= t.count() && *work >= 0; i++ {
		key := t.line(i)
		if l != exact {
			key = l.key(key, &scratch)
		}
		likely := &a.sketches
		if at == 0 {
			likely = &a.openers
		}
		letter, ok := int32(0), likely[sketch(key)]
		if ok {
			letter, ok = a.letters[string(key)]
		}
		if !ok {
			at = 0
			continue
		}
		at = a.step(at, letter)
		for r := a.states[at].report; r != 0 && work.spend(1); r = a.states[a.states[r].fallback].report {
			s := &a.states[r]
			s.starts = append(s.starts, i+1-s.depth)
		}
	}
	found := make([][]int, len(patterns))
	for i, end := range ends {
		found[i] = a.states[end].starts
	}
	return found
}
