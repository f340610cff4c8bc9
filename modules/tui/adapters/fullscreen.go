package adapters

import (
	"io"
	"os"

	"github.com/gdamore/tcell/v2"
	"github.com/gdamore/tcell/v2/terminfo"

	"github.com/lintel/lintel/modules/tui/app"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// fullScreen is a tcell screen that only draws. The keyboard stays with the inline interface, so no key is lost between the two.
type fullScreen struct{ screen tcell.Screen }

// borrowed is a terminal that is open already, and has no input.
type borrowed struct {
	tcell.Tty
	drained chan struct{}
}

func (borrowed) Start() error        { return nil }
func (borrowed) Stop() error         { return nil }
func (borrowed) Close() error        { return nil }
func (borrowed) NotifyResize(func()) {}

func (b borrowed) Drain() error {
	close(b.drained)
	return nil
}

func (b borrowed) Read([]byte) (int, error) {
	<-b.drained
	return 0, io.EOF
}

// openFullScreen gives nil if tcell cannot use the terminal, and the view is then drawn inline.
func openFullScreen(tty tcell.Tty) *fullScreen {
	// The inline interface already takes every terminal to understand xterm's sequences.
	info, err := terminfo.LookupTerminfo("xterm-256color")
	if err != nil {
		return nil
	}
	if direct, err := terminfo.LookupTerminfo("xterm-truecolor"); err == nil && os.Getenv("NO_COLOR") == "" {
		info = direct
	}
	screen, err := tcell.NewTerminfoScreenFromTtyTerminfo(borrowed{tty, make(chan struct{})}, info)
	if err != nil || screen.Init() != nil {
		return nil
	}
	return &fullScreen{screen}
}

func (f *fullScreen) draw(frame app.Frame, p *palette) {
	// Show takes up a change of size, after which the cells are set again.
	for drawn := [2]int{}; ; {
		width, height := f.screen.Size()
		if drawn == [2]int{width, height} {
			return
		}
		drawn = [2]int{width, height}
		f.screen.Clear()
		for y, line := range frame.Live {
			x := 0
			for _, span := range line.Spans {
				f.screen.PutStrStyled(x, y, span.Text, p.look(span.Style, line.Fill))
				x += text.Width(span.Text)
			}
			f.screen.PutStrStyled(x, y, text.Spaces(width-x).Text, p.look(text.Style{}, line.Fill))
		}
		if f.screen.HideCursor(); frame.Caret != nil {
			f.screen.ShowCursor(frame.Caret.X, frame.Caret.Y)
		}
		f.screen.Show()
	}
}

func (f *fullScreen) close() { f.screen.Fini() }
