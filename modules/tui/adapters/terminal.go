package adapters

import (
	"encoding/base64"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync"

	"github.com/gdamore/tcell/v2"

	"github.com/lintel/lintel/modules/tui/app"
	tui "github.com/lintel/lintel/modules/tui/contract"
)

// The modes are bracketed paste, focus reports, and two ways to tell Shift+Enter from Enter: kitty's, and
// xterm's, which tmux passes on.
const (
	modesOn       = "\x1b[?2004h\x1b[?1004h\x1b[>1u\x1b[>4;2m"
	modesOff      = "\x1b[>4m\x1b[<u\x1b[?1004l\x1b[?2004l"
	plainState    = "\x1b[?2026l\x1b[0m\x1b[?7h\x1b[?25h"
	askBackground = "\x1b]11;?\x1b\\"
)

// terminal is an app.Terminal.
type terminal struct {
	tty    tcell.Tty
	set    tui.Settings
	getenv func(string) string

	keyboard   *keyboard
	palette    palette
	inline     inline
	full       *fullScreen
	interrupts chan os.Signal
	engaged    bool
	// guard starts after the first frame, which need not wait for it.
	guard     sync.Once
	stopGuard func()
}

func newTerminal(tty tcell.Tty, set tui.Settings, getenv func(string) string) *terminal {
	t := &terminal{tty: tty, set: set, getenv: getenv, keyboard: newKeyboard(), palette: newPalette(set.Theme, getenv), interrupts: make(chan os.Signal, 1)}
	t.inline.reflow = reflowOf(getenv)
	tty.NotifyResize(t.keyboard.repaint)
	return t
}

// engage takes the terminal. The answer to its question comes as input, and nothing waits for it.
func (t *terminal) engage() error {
	if err := t.tty.Start(); err != nil {
		return err
	}
	t.engaged = true
	width, _ := t.Size()
	// A full row of spaces wraps only if the shell has left the cursor in mid-line, whose text is then kept.
	t.write(strings.Repeat(" ", width) + "\r" + modesOn)
	if t.palette.wantsBackground() {
		t.write(askBackground)
	}
	t.keyboard.listen(t.tty)
	return nil
}

// release erases the live area and gives the terminal back.
func (t *terminal) release() {
	if !t.engaged {
		return
	}
	t.Draw(app.Frame{})
	t.write(modesOff + plainState)
	// These fail only on a terminal that has gone.
	t.keyboard.stop(func() { _ = t.tty.Drain() })
	_ = t.tty.Stop()
	t.engaged = false
}

func (t *terminal) close() {
	if t.release(); t.stopGuard != nil {
		t.stopGuard()
	}
}

// lend runs something else on the terminal. If it cannot be had back, the input ends.
func (t *terminal) lend(run func()) {
	t.release()
	// Ctrl+C is a signal again, and is meant for the other program.
	signal.Notify(t.interrupts, os.Interrupt)
	run()
	signal.Stop(t.interrupts)
	if t.engage() != nil {
		t.keyboard.end()
	}
}

// write ignores errors, since a terminal that has gone also ends the input.
func (t *terminal) write(s string) { _, _ = io.WriteString(t.tty, s) }

func (t *terminal) Input() <-chan any { return t.keyboard.input }

func (t *terminal) Size() (width, height int) {
	size, _ := t.tty.WindowSize()
	return max(size.Width, 1), max(size.Height, 1)
}

func (t *terminal) Draw(frame app.Frame) {
	if !t.engaged {
		return
	}
	if background := t.keyboard.background.Swap(nil); background != nil {
		t.palette.learn(*background)
	}
	width, _ := t.Size()
	if frame.Full && t.full == nil {
		// Nothing live stays behind, so a resize meanwhile has nothing to spoil.
		t.write(t.inline.frame(app.Frame{}, width, &t.palette) + modesOff)
		t.full = openFullScreen(t.tty)
		t.write(modesOn)
	}
	if !frame.Full && t.full != nil {
		t.write(modesOff)
		t.full.close()
		t.full = nil
		t.write(modesOn)
	}
	if t.full != nil {
		t.full.draw(frame, &t.palette)
	} else if out := t.inline.frame(frame, width, &t.palette); out != "" {
		t.write(out)
	}
	t.guard.Do(func() { t.stopGuard = guardTerminal() })
}

// Notify uses the desktop's notifications where the terminal is known to pass them on, and otherwise the bell.
func (t *terminal) Notify(message string) {
	program, name := t.getenv("TERM_PROGRAM"), t.getenv("TERM")
	switch {
	case t.set.Notifications == "off":
	case t.set.Notifications != "bell" && (program == "iTerm.app" || program == "WezTerm" || program == "ghostty" || name == "xterm-kitty" || name == "foot"):
		t.write("\x1b]9;Lintel: " + message + "\a")
	default:
		t.write("\a")
	}
}

// Copy asks the terminal, which also works over SSH, and this machine's own tool, since not every terminal obeys.
func (t *terminal) Copy(text string) {
	t.write("\x1b]52;c;" + base64.StdEncoding.EncodeToString([]byte(text)) + "\a")
	go copyLocally(text, t.getenv)
}

func (t *terminal) Edit(text string) (edited string, err error) {
	t.lend(func() { edited, err = editOutside(text, t.getenv) })
	return edited, err
}

func (t *terminal) Suspend() { t.lend(suspend) }
