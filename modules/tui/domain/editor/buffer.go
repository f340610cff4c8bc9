// Package editor is the text that a user is writing.
package editor

import (
	"strings"

	"github.com/lintel/lintel/modules/tui/domain/keys"
)

// Editor is a text with a caret. The zero value is empty.
type Editor struct {
	state
	past   past
	killed string
	// last is the action before this one, since runs of typing undo together and runs of kills yank together.
	last keys.Action
	// goal is the column that vertical moves aim at.
	goal int
	// Label gives what is shown for a character that stands for an attachment, or "".
	Label func(rune) string
}

type state struct {
	text  string
	caret int // a byte offset
}

const typing, killing keys.Action = "typing", "killing"

// Text is all the text.
func (e *Editor) Text() string { return e.text }

// Caret is the byte offset of the caret.
func (e *Editor) Caret() int { return e.caret }

// Replace puts s in place of the bytes from one offset to another, and the caret after it.
func (e *Editor) Replace(from, to int, s string) {
	e.past.remember(e.state)
	e.splice(from, to, s)
	e.last = ""
}

// Set replaces all the text.
func (e *Editor) Set(s string) { e.Replace(0, len(e.text), s) }

// Insert adds text at the caret.
func (e *Editor) Insert(s string) { e.Replace(e.caret, e.caret, s) }

func (e *Editor) splice(from, to int, s string) {
	e.text, e.caret = e.text[:from]+s+e.text[to:], from+len(s)
}

// Press applies a key that types, moves or deletes, with the text wrapped at a width. It reports whether
// it did: up on the first row and down on the last are left to the caller.
func (e *Editor) Press(key keys.Key, width int) bool {
	action := key.Action
	if to, ok := e.motion(action); ok {
		e.caret, e.last = to, action
		return true
	}
	if to, ok := e.motion(reach[action]); ok {
		e.remove(to, action)
		return true
	}
	switch {
	case key.Text != "":
		if e.last != typing || key.Text == " " {
			e.past.remember(e.state)
		}
		e.splice(e.caret, e.caret, key.Text)
		action = typing
	case action == keys.Up, action == keys.Down:
		if !e.moveRow(action, width) {
			return false
		}
	case action == keys.Newline:
		e.Insert("\n")
	case action == keys.Yank:
		e.Insert(e.killed)
	case action == keys.Undo:
		e.state = e.past.undo(e.state)
	case action == keys.Redo:
		e.state = e.past.redo(e.state)
	default:
		return false
	}
	e.last = action
	return true
}

// reach gives the motion over which each deleting action deletes.
var reach = map[keys.Action]keys.Action{
	keys.DeleteBack: keys.Left, keys.Delete: keys.Right, keys.DeleteOrQuit: keys.Right,
	keys.KillWordBack: keys.WordLeft, keys.KillSpacedBack: spacedLeft, keys.KillWord: keys.WordRight,
	keys.KillToStart: keys.LineStart, keys.KillToEnd: keys.LineEnd,
}

func (e *Editor) remove(to int, action keys.Action) {
	if action == keys.KillToEnd && strings.HasPrefix(e.text[e.caret:], "\n") {
		to++
	}
	if to == e.caret {
		return
	}
	gone := e.text[min(to, e.caret):max(to, e.caret)]
	if step := reach[action]; step != keys.Left && step != keys.Right {
		if action = killing; e.last != killing {
			e.killed = ""
		}
		if to < e.caret {
			e.killed = gone + e.killed
		} else {
			e.killed += gone
		}
	}
	if e.last != action {
		e.past.remember(e.state)
	}
	e.splice(min(to, e.caret), max(to, e.caret), "")
	e.last = action
}
