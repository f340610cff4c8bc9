package adapters

import (
	"slices"
	"strings"
	"testing"

	"github.com/lintel/lintel/modules/tui/app"
	"github.com/lintel/lintel/modules/tui/domain/keys"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

func TestKeyboard(t *testing.T) {
	named := func(names ...string) (all []any) {
		for _, name := range names {
			all = append(all, keys.Key{Name: name})
		}
		return all
	}
	for _, c := range []struct {
		chunks []string
		want   []any
	}{
		{[]string{"\r", "\n", "\x1b\r", "\x1b[13;2u", "\x1b[27;2;13~"}, named("enter", "ctrl+j", "alt+enter", "shift+enter", "shift+enter")},
		{[]string{"\x1f\x1b[Z\x1b\x7f\x1b[99;5u\x1b[27;5;99~\x1b[27u"}, named("ctrl+_", "shift+tab", "alt+backspace", "ctrl+c", "ctrl+c", "esc")},
		{[]string{"\xe8\xaa", "\x9e"}, []any{keys.Key{Name: "語", Text: "語"}}},
		{[]string{"\x1b[20", "0~a\r\n\x1b]b\x1b[2", "01~\r"}, []any{app.Paste("a\n\x1b]b"), keys.Key{Name: "enter"}}},
		{[]string{"one\rtwo\r"}, []any{app.Paste("one\ntwo\n")}},
		{[]string{"\x1b]11;rgb:ffff/ffff/ffff\x1b\\\x1b[O"}, []any{app.Repaint{}, app.Focus(false)}},
	} {
		k := newKeyboard()
		for _, chunk := range c.chunks {
			k.scan([]byte(chunk))
		}
		k.end()
		var got []any
		for in := range k.input {
			got = append(got, in)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%q gives %q, want %q", c.chunks, got, c.want)
		}
	}
}

func TestPalette(t *testing.T) {
	line := text.Line{Fill: text.Added, Spans: []text.Span{text.Blue.Of("a"), text.Style{Tint: text.AddedWord}.Of("b")}}
	for _, c := range []struct{ theme, variable, value, want string }{
		{"dark", "NO_COLOR", "1", "a^[[0;7mb^[[0m"},
		{"dark", "TERM", "xterm", "^[[0;32ma^[[0;7;32mb^[[0m"},
		{"auto", "TERM", "xterm-256color", "^[[0;32ma^[[0;7;32mb^[[0m"},
		{"light", "TERM", "xterm-256color", "^[[0;38;5;26;48;5;194ma^[[0;48;5;157mb^[[0m"},
		{"dark", "COLORTERM", "truecolor", "^[[0;94;48;2;27;45;33ma^[[0;48;2;32;78;43mb^[[0m"},
	} {
		p := newPalette(c.theme, func(name string) string { return map[string]string{c.variable: c.value}[name] })
		var out strings.Builder
		if p.paint(&out, line, false); text.Clean(out.String()) != c.want {
			t.Errorf("%v gives %s", c, text.Clean(out.String()))
		}
	}
}
