package app

import (
	"slices"
	"strings"
	"time"

	"github.com/lintel/lintel/modules/tui/domain/keys"
	"github.com/lintel/lintel/modules/tui/domain/show"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// panel takes the editor's place, or the whole screen, until it is done.
type panel interface {
	// press reports whether the panel is done. It may open others.
	press(keys.Key) (done bool)
	draw(look show.Look, height int) ([]text.Line, *Point)
	fullScreen() bool
}

// panels is a stack, of which only the top is seen.
type panels struct{ stack []panel }

func (p *panels) open(top panel) { p.stack = append(p.stack, top) }

func (p *panels) close(gone panel) {
	p.stack = slices.DeleteFunc(p.stack, func(other panel) bool { return other == gone })
}

func (p *panels) top() panel {
	if len(p.stack) == 0 {
		return nil
	}
	return p.stack[len(p.stack)-1]
}

func (p *panels) full() bool { return p.top() != nil && p.top().fullScreen() }

func (p *panels) press(key keys.Key) {
	if top := p.top(); top.press(key) {
		p.close(top)
	}
}

func dismisses(key keys.Key) bool {
	return key.Name == "esc" || key.Action == keys.Interrupt || key.Action == keys.Cancel
}

// confirms holds for Enter even where the editor sends with another key.
func confirms(key keys.Key) bool { return key.Name == "enter" || key.Action == keys.Send }

// hints leaves out the arrows, which need saying least, where that saves a row.
func hints(look show.Look, all ...string) []text.Line {
	spans := make([]text.Span, len(all))
	for i, hint := range all {
		spans[i] = text.Muted.Of(hint)
	}
	lines := look.Hints(spans...)
	if fewer := look.Hints(spans[1:]...); strings.HasPrefix(all[0], "↑↓") && len(fewer) < len(lines) {
		return fewer
	}
	return lines
}

// framed fills the screen with a title bar, a body and a foot.
func framed(title text.Line, body, foot []text.Line, height int) []text.Line {
	title.Fill = text.Band
	room := max(height-1-len(foot), 0)
	body = append(slices.Clone(body[:min(len(body), room)]), make([]text.Line, max(room-len(body), 0))...)
	return slices.Concat([]text.Line{title}, body, text.Filled(foot, text.Band))
}

// guarded is a panel that the user did not ask for. Until it has been seen, keys go on to the draft.
type guarded struct {
	panel
	draft *composer
	seen  time.Time
	width int
	armed bool
}

func (g *guarded) draw(look show.Look, height int) ([]text.Line, *Point) {
	if g.width = look.Width; g.seen.IsZero() {
		g.seen = time.Now()
	}
	lines, caret := g.panel.draw(look, height)
	if g.armed = g.armed || time.Since(g.seen) >= moment && time.Since(g.draft.typed) >= typingPause; !g.armed {
		dim(lines)
		lines[len(lines)-1] = text.Line{}
	}
	return lines, caret
}

// dim shows that lines take no keys yet.
func dim(lines []text.Line) {
	for i, line := range lines {
		lines[i] = text.Row(text.Muted.Of(line.String()))
	}
}

func (g *guarded) press(key keys.Key) bool {
	if !g.armed && key.Text != "" {
		g.draft.press(key, g.width)
	}
	return (g.armed || key.Action == keys.Cancel) && g.panel.press(key)
}
