package keys_test

import (
	"strings"
	"testing"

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
		`no action "sned"`:   {"sned": "enter"},
		`"cmd+k" is no key`:  {"send": "cmd+k"},
		"also given to mode": {"mode": "f2", "send": "f2"},
	} {
		if _, err := keys.Bind(changes); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gives %v, want %s", changes, err, want)
		}
	}
}
