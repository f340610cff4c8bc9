package adapters

import (
	"fmt"
	"strings"

	"github.com/lintel/lintel/modules/tui/app"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// reflow is what a terminal does to rows that a narrower window no longer holds.
type reflow int

const (
	rewraps reflow = iota
	crops
	// tmux rewraps at once but tells the program later, so no count of rows can be trusted.
	rewrapsUnseen
)

func reflowOf(getenv func(string) string) reflow {
	switch name := getenv("TERM"); {
	case strings.HasPrefix(name, "tmux"), strings.HasPrefix(name, "screen") && getenv("TMUX") != "":
		return rewrapsUnseen
	case getenv("XTERM_VERSION") != "", name == "linux", strings.HasPrefix(name, "st-"):
		return crops
	}
	return rewraps
}

// inline draws the live area at the cursor, below all that is finished. It moves only from where the
// cursor is, so it never needs to ask where that is.
type inline struct {
	reflow reflow
	// above holds the widths of the live rows over the cursor, and column is the cursor's own.
	above  []int
	column int
	// drawn is the live area as it was last sent, at a width.
	drawn string
	width int
}

// eraseDown steps aside first: erasing down from the top-left cell makes some terminals copy the screen to the scrollback.
const eraseDown = "\x1b[C\x1b[J\r\x1b[2K"

// frame gives the bytes that bring the screen up to date, in one synchronized update.
func (in *inline) frame(frame app.Frame, width int, p *palette) string {
	caret := app.Point{Y: max(len(frame.Live)-1, 0)}
	if frame.Caret != nil {
		caret = app.Point{X: min(frame.Caret.X, width-1), Y: frame.Caret.Y}
	}
	var live strings.Builder
	var above []int
	for y, line := range frame.Live {
		if line = line.Clip(width - 1); y < caret.Y {
			above = append(above, line.Width())
		}
		if y > 0 {
			live.WriteString("\r\n")
		}
		// Erasing the whole row also makes tmux forget how long it was. The last row takes with it what is left of a taller area.
		if y > 0 && y == len(frame.Live)-1 {
			live.WriteString("\x1b[J")
		}
		live.WriteString("\x1b[2K")
		p.paint(&live, line, line.Fill != text.Clear)
	}
	if up := len(frame.Live) - 1 - caret.Y; up > 0 {
		fmt.Fprintf(&live, "\x1b[%dA", up)
	}
	if fmt.Fprintf(&live, "\x1b[%dG\x1b[?7h", caret.X+1); frame.Caret != nil || len(frame.Live) == 0 {
		live.WriteString("\x1b[?25h")
	}
	if len(frame.Done) == 0 && live.String() == in.drawn && width == in.width {
		return ""
	}

	var out strings.Builder
	out.WriteString("\x1b[?2026h\x1b[?25l")
	in.toTop(&out, width)
	if len(frame.Done) > 0 || len(frame.Live) < 2 || width != in.width {
		out.WriteString(eraseDown)
	}
	for _, line := range frame.Done {
		p.paint(&out, line, line.Fill != text.Clear && (line.Width()%width != 0 || line.Width() == 0))
		out.WriteString("\r\n")
	}
	out.WriteString("\x1b[?7l" + live.String() + "\x1b[?2026l")
	in.above, in.column, in.drawn, in.width = above, caret.X, live.String(), width
	return out.String()
}

// toTop moves the cursor to the start of the live area, however the terminal has rewrapped it.
func (in *inline) toTop(out *strings.Builder, width int) {
	if in.reflow == rewrapsUnseen {
		// In tmux a backspace in the first column goes up a row only within a wrapped line, so a
		// few of them lead to the start of the line, whatever the width is by now.
		const narrowest = 8
		toStart := func(cells int) { out.WriteString(strings.Repeat("\r\b", cells/min(narrowest, width)) + "\r") }
		toStart(in.column + narrowest)
		for i := len(in.above) - 1; i >= 0; i-- {
			out.WriteString("\x1b[A")
			toStart(in.above[i])
		}
		return
	}
	up := len(in.above)
	if in.reflow == rewraps {
		up += in.column / width
		for _, cells := range in.above {
			up += max(cells-1, 0) / width
		}
	}
	if out.WriteString("\r"); up > 0 {
		fmt.Fprintf(out, "\x1b[%dA", up)
	}
}
