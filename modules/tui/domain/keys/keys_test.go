package keys_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/domain/keys"
)

func TestBind(t *testing.T) {
	bound, err := keys.Bind(map[string]string{"send": "Alt+Enter, ctrl+s", "newline": "enter"})
	for name, want := range map[string]keys.Action{"alt+enter": keys.Send, "ctrl+s": keys.Send, "enter": keys.Newline, "ctrl+j": "", "tab": keys.Queue} {
		if got := bound.Resolve(keys.Key{Name: name}).Action; err != nil || got != want {
			t.Errorf("%s does %q (%v), want %q", name, got, err, want)
		}
	}
	for want, changes := range map[string]map[string]string{
		`no action "sned"`:    {"sned": "enter"},
		`"cmd+k" is no key`:   {"send": "cmd+k"},
		`"shift+a" is no key`: {"send": "shift+a"},
		"also given to mode":  {"mode": "f2", "send": "f2"},
	} {
		if _, err := keys.Bind(changes); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gives %v, want %s", changes, err, want)
		}
	}
}

// Settings are refused as invalid, or each key that they name does its action, and can be written as help shows it.
func FuzzBind(f *testing.F) {
	f.Add("send", "Shift+Ctrl+Enter, ctrl+s", "newline", "enter alt+É")
	f.Add("mode", "ctrl+t", "yank", "")
	f.Add("undo", "ctrl++ ctrl+ctrl+z", "", "f13")
	f.Fuzz(func(t *testing.T, first, firstKeys, second, secondKeys string) {
		changes := map[string]string{first: firstKeys, second: secondKeys}
		bound, err := keys.Bind(changes)
		if err != nil {
			if !errors.Is(err, protocol.CodeInvalid) {
				t.Errorf("the refusal is %#v", err)
			}
			return
		}
		for name, written := range changes {
			action := keys.Action(name)
			all := bound.All(action)
			if len(all) != len(strings.Fields(strings.ReplaceAll(written, ", ", " "))) {
				t.Errorf("%q gives %s the keys %q", written, name, all)
			}
			for _, key := range all {
				again, err := keys.Bind(map[string]string{name: key})
				if err != nil || !slices.Equal(again.All(action), []string{key}) || bound.Resolve(keys.Key{Name: key, Text: "x"}) != (keys.Key{Name: key, Action: action}) {
					t.Errorf("%q does not stand for %s: %v", key, name, err)
				}
			}
		}
	})
}
