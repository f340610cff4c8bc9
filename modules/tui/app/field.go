package app

import (
	"slices"
	"strings"

	"github.com/lintel/lintel/modules/tui/domain/editor"
	"github.com/lintel/lintel/modules/tui/domain/keys"
	"github.com/lintel/lintel/modules/tui/domain/show"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// field is a panel that asks for words.
type field struct {
	title, about string
	secret       bool
	editor       editor.Editor
	width        int
	done         func(answer string)
	cancel       func()
}

func (f *field) fullScreen() bool { return false }

func (f *field) press(key keys.Key) bool {
	switch {
	case dismisses(key):
		f.cancel()
	case confirms(key):
		f.done(strings.TrimSpace(f.editor.Text()))
	default:
		f.editor.Press(key, f.width)
		return false
	}
	return true
}

func (f *field) draw(look show.Look, height int) ([]text.Line, *Point) {
	head := slices.Concat(text.Hang(text.Lines(f.title, text.Style{Bold: true}), look.Width, text.Accent.Bold("? ")), look.Aside(f.about), []text.Line{{}})
	f.width = look.Width - promptWidth
	rows, y, x := f.editor.View(f.width, min(height-len(head)-2, 5))
	if f.secret {
		y, x = 0, max(min(len(f.editor.Text()), f.width-1), 0)
		rows = []text.Line{text.Row(text.Default.Of(strings.Repeat("•", x)))}
	}
	return slices.Concat(head, prompted(rows, text.Accent.Bold("› ")), []text.Line{{}}, hints(look, "enter confirm", "esc back")), &Point{x + promptWidth, y + len(head)}
}
