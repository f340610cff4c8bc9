package domain

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// maxStates bounds an automaton's memory. Past it, it starts afresh.
const maxStates = 2000

// A move is the offset of a state's row, or one of these. No move leads to the row at offset 0.
const (
	unknown = 0
	matched = -1
	// startRow is the state at the start of a line.
	startRow = 256
)

// automaton decides whether lines match, at one table look-up a byte. Package regexp has no such engine
// and is tens of times slower on a whole repository. States are built as the text reaches them.
type automaton struct {
	program *syntax.Prog
	states  []state
	rows    map[string]int32
	moves   []int32            // by row and ASCII byte
	wide    map[[2]int32]int32 // by row and other character
	seen    []bool
}

// state is the instructions that wait for the next character, and the kind of the last one.
type state struct {
	waiting []uint32
	last    rune
}

func newAutomaton(program *syntax.Prog) *automaton {
	a := &automaton{program: program, seen: make([]bool, len(program.Inst))}
	a.reset()
	return a
}

func (a *automaton) reset() {
	a.states, a.moves = []state{{}}, make([]int32, startRow, 16*startRow)
	a.rows, a.wide = map[string]int32{}, map[[2]int32]int32{}
	a.row(state{last: -1})
}

// find gives an index in the first line of text that matches, or -1. A line ends with LF or CRLF.
func (a *automaton) find(text []byte) int {
	row := int32(startRow)
	for i := 0; i < len(text); {
		moves := a.moves
		for ; i < len(text); i++ {
			next := moves[int(row)+int(text[i])]
			if next <= unknown {
				break
			}
			row = next
		}
		if i == len(text) {
			break
		}
		r, size := utf8.DecodeRune(text[i:])
		if r != '\r' || i+1 == len(text) || text[i+1] != '\n' {
			if row = a.move(row, r); row == matched {
				return i
			}
		}
		i += size
	}
	if len(text) > 0 && text[len(text)-1] != '\n' && a.move(row, '\n') == matched {
		return len(text) - 1
	}
	return -1
}

func (a *automaton) move(row int32, r rune) int32 {
	tabled := r < utf8.RuneSelf && r != '\r' // what CR means depends on the next byte
	if tabled && a.moves[row+r] != unknown {
		return a.moves[row+r]
	}
	if next, ok := a.wide[[2]int32{row, r}]; ok {
		return next
	}
	from := a.states[row/startRow]
	if len(a.states) >= maxStates || len(a.wide) >= 32*maxStates {
		a.reset()
		row = a.row(from)
	}
	next := a.step(from, r)
	if tabled {
		a.moves[row+r] = next
	} else {
		a.wide[[2]int32{row, r}] = next
	}
	return next
}

func (a *automaton) step(from state, r rune) int32 {
	if r == '\n' {
		r = -1
	}
	holds := syntax.EmptyOpContext(from.last, r)
	clear(a.seen)
	to := state{last: ' '}
	for todo := append(slices.Clone(from.waiting), uint32(a.program.Start)); len(todo) > 0; {
		at := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; a.seen[at] {
			continue
		}
		a.seen[at] = true
		switch inst := &a.program.Inst[at]; inst.Op {
		case syntax.InstMatch:
			return matched
		case syntax.InstAlt, syntax.InstAltMatch:
			todo = append(todo, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			todo = append(todo, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^holds == 0 {
				todo = append(todo, inst.Out)
			}
		case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
			if inst.MatchRune(r) {
				to.waiting = append(to.waiting, inst.Out)
			}
		}
	}
	if r < 0 {
		return startRow
	}
	if syntax.IsWordChar(r) {
		to.last = 'a'
	}
	slices.Sort(to.waiting)
	to.waiting = slices.Compact(to.waiting)
	return a.row(to)
}

func (a *automaton) row(s state) int32 {
	key := []byte{byte(s.last)}
	for _, at := range s.waiting {
		key = binary.AppendUvarint(key, uint64(at))
	}
	row, ok := a.rows[string(key)]
	if !ok {
		row = int32(len(a.moves))
		a.rows[string(key)], a.states, a.moves = row, append(a.states, s), append(a.moves, make([]int32, startRow)...)
	}
	return row
}
