package editor

import (
	"strings"
	"unicode"

	"github.com/lintel/lintel/modules/tui/domain/keys"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

const spacedLeft keys.Action = "spaced_left"

// motion gives where an action would put the caret, if it is a move along the text.
func (s state) motion(action keys.Action) (to int, ok bool) {
	before, after := s.text[:s.caret], s.text[s.caret:]
	switch action {
	case keys.Left:
		for at := s.lineStart(max(s.caret-1, 0)); at < s.caret; {
			size, _ := text.First(s.text[at:])
			to, at = at, at+size
		}
		return to, true
	case keys.Right:
		size, _ := text.First(after)
		return s.caret + size, true
	case keys.WordLeft:
		return len(strings.TrimRightFunc(strings.TrimRightFunc(before, notInWord), inWord)), true
	case spacedLeft:
		return len(strings.TrimRightFunc(strings.TrimRightFunc(before, unicode.IsSpace), func(r rune) bool { return !unicode.IsSpace(r) })), true
	case keys.WordRight:
		return len(s.text) - len(strings.TrimLeftFunc(strings.TrimLeftFunc(after, notInWord), inWord)), true
	case keys.LineStart:
		return s.lineStart(s.caret), true
	case keys.LineEnd:
		return s.lineEnd(s.caret), true
	}
	return 0, false
}

func (s state) lineStart(at int) int { return strings.LastIndexByte(s.text[:at], '\n') + 1 }

func (s state) lineEnd(at int) int {
	line, _, _ := strings.Cut(s.text[at:], "\n")
	return at + len(line)
}

func inWord(r rune) bool {
	return r == '_' || unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark, unicode.Co)
}
func notInWord(r rune) bool { return !inWord(r) }

// moveRow moves to the row above or below as the text is wrapped, if there is one.
func (e *Editor) moveRow(action keys.Action, width int) bool {
	rows, y, x := e.layout(width, 1)
	if e.last != keys.Up && e.last != keys.Down {
		e.goal = x
	}
	if y++; action == keys.Up {
		y -= 2
	}
	if y < 0 || y >= len(rows) {
		return false
	}
	x = 0
	for _, c := range rows[y] {
		e.caret = c.at
		if x += c.width; x > e.goal {
			break
		}
	}
	return true
}
