// Package keys says what each key does.
package keys

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lintel/lintel/contracts/protocol"
)

// Action is what a key does. Its value is its name in the settings.
type Action string

// The actions.
const (
	Send       Action = "send"
	Newline    Action = "newline"
	Queue      Action = "queue"
	Interrupt  Action = "interrupt"
	Cancel     Action = "cancel"
	Mode       Action = "mode"
	Transcript Action = "transcript"
	Open       Action = "open"
	Editor     Action = "editor"
	PasteImage Action = "paste_image"
	Search     Action = "search_history"
	TakeOver   Action = "take_over"
	Suspend    Action = "suspend"
	Redraw     Action = "redraw"

	Left           Action = "left"
	Right          Action = "right"
	Up             Action = "up"
	Down           Action = "down"
	PageUp         Action = "page_up"
	PageDown       Action = "page_down"
	WordLeft       Action = "word_left"
	WordRight      Action = "word_right"
	LineStart      Action = "line_start"
	LineEnd        Action = "line_end"
	DeleteBack     Action = "delete_back"
	Delete         Action = "delete"
	DeleteOrQuit   Action = "delete_or_quit"
	KillWordBack   Action = "kill_word_back"
	KillSpacedBack Action = "kill_to_space"
	KillWord       Action = "kill_word"
	KillToStart    Action = "kill_to_start"
	KillToEnd      Action = "kill_to_end"
	Yank           Action = "yank"
	Undo           Action = "undo"
	Redo           Action = "redo"
)

func usual() map[Action]string {
	return map[Action]string{
		Send: "enter", Newline: "shift+enter alt+enter ctrl+j", Queue: "tab", Interrupt: "esc", Cancel: "ctrl+c", Mode: "shift+tab",
		Transcript: "ctrl+t", Open: "ctrl+o", Editor: "ctrl+g", PasteImage: "ctrl+v alt+v", Search: "ctrl+r", TakeOver: "ctrl+x",
		Suspend: "ctrl+z", Redraw: "ctrl+l",
		Left: "left ctrl+b", Right: "right ctrl+f", Up: "up ctrl+p", Down: "down ctrl+n", PageUp: "pgup", PageDown: "pgdn",
		WordLeft: "alt+b alt+left ctrl+left", WordRight: "alt+f alt+right ctrl+right", LineStart: "home ctrl+a", LineEnd: "end ctrl+e",
		DeleteBack: "backspace shift+backspace ctrl+h", Delete: "delete", DeleteOrQuit: "ctrl+d",
		KillWordBack: "alt+backspace ctrl+backspace", KillSpacedBack: "ctrl+w", KillWord: "alt+d ctrl+delete",
		KillToStart: "ctrl+u", KillToEnd: "ctrl+k", Yank: "ctrl+y", Undo: "ctrl+_ ctrl+- ctrl+/", Redo: "alt+z",
	}
}

// Key is one key press.
type Key struct {
	// Name is as in the settings: ctrl+, alt+ and shift+ in that order, then a character or a word such as enter.
	Name string
	// Text is what it types, if anything.
	Text string
	// Action is set by Map.Resolve.
	Action Action
}

// Map binds keys to actions.
type Map struct {
	actions map[string]Action
	names   map[Action][]string
}

// Bind gives the usual keys, with those of the named actions replaced. A key that is given to one action leaves any other.
func Bind(changes map[string]string) (Map, error) {
	m := Map{map[string]Action{}, map[Action][]string{}}
	bound := usual()
	for action, names := range bound {
		if _, changed := changes[string(action)]; !changed {
			m.bind(action, strings.Fields(names))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		if bound[Action(name)] == "" {
			return m, protocol.Errorf(protocol.CodeInvalid, "keys: there is no action %q; there are %v", name, slices.Sorted(maps.Keys(bound)))
		}
		for _, written := range strings.Fields(strings.ReplaceAll(changes[name], ", ", " ")) {
			key, ok := normal(written)
			if !ok {
				return m, protocol.Errorf(protocol.CodeInvalid, "keys.%s: %q is no key; write one such as ctrl+t, alt+enter or f2", name, written)
			}
			if _, taken := changes[string(m.actions[key])]; taken && m.actions[key] != Action(name) {
				return m, protocol.Errorf(protocol.CodeInvalid, "keys.%s: %s is also given to %s", name, key, m.actions[key])
			}
			m.bind(Action(name), []string{key})
		}
	}
	return m, nil
}

func (m Map) bind(action Action, names []string) {
	for _, name := range names {
		m.actions[name], m.names[action] = action, append(m.names[action], name)
	}
}

func normal(written string) (name string, ok bool) {
	parts := strings.Split(strings.ToLower(written), "+")
	base, modifiers := parts[len(parts)-1], parts[:len(parts)-1]
	for _, modifier := range []string{"ctrl", "alt", "shift"} {
		if slices.Contains(modifiers, modifier) {
			name += modifier + "+"
		}
	}
	words := strings.Fields("enter tab esc space backspace delete insert home end pgup pgdn up down left right f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12")
	// A character with no other modifier than shift is typed, and never arrives under such a name.
	known := slices.Contains(words, base) || utf8.RuneCountInString(base) == 1 && name != "" && name != "shift+"
	return name + base, known && strings.Count(name, "+") == len(modifiers)
}

// Resolve gives the key with its action.
func (m Map) Resolve(key Key) Key {
	if key.Action = m.actions[key.Name]; key.Action != "" {
		key.Text = ""
	}
	return key
}

// All names the keys of an action.
func (m Map) All(action Action) []string {
	return slices.DeleteFunc(slices.Clone(m.names[action]), func(name string) bool { return m.actions[name] != action })
}

// For names the first key of an action, for a hint.
func (m Map) For(action Action) string { return append(m.All(action), "(no key)")[0] }
