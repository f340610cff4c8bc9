package app

import (
	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// Terminal is the user's screen and keyboard. Only the event loop calls it.
type Terminal interface {
	// Input gives a keys.Key, Paste, Focus or Repaint each time. It is closed when the terminal is gone.
	Input() <-chan any
	Size() (width, height int)
	Draw(Frame)
	// Notify calls for the user's attention.
	Notify(message string)
	// Copy puts text on the clipboard.
	Copy(text string)
	// Edit lends the terminal to the user's editor.
	Edit(text string) (string, error)
	// Suspend gives the terminal back to the shell, and returns when the program goes on.
	Suspend()
}

// The inputs besides keys.
type (
	// Paste is text that arrived in one piece, with \n for line ends.
	Paste string
	// Focus says whether the terminal's window has the focus.
	Focus bool
	// Repaint follows a change of the terminal's size or colours.
	Repaint struct{}
)

// Frame is one state of the screen.
type Frame struct {
	// Done is printed once, above the live area, and is then the terminal's own.
	Done []text.Line
	// Live replaces the live area. It has no more rows than the screen.
	Live []text.Line
	// Caret is the cursor's place in Live. Without one the cursor is hidden.
	Caret *Point
	// Full puts Live on a screen of its own, and has no Done.
	Full bool
}

// Point is a cell.
type Point struct{ X, Y int }

// Desk is the user's own machine, which may not be the engine's. It is safe for concurrent use.
type Desk interface {
	// History gives the newest prompts, the oldest first, and Remember adds one.
	History() []string
	Remember(prompt string) error
	// Image reads a picture into a data: URL. An empty path means the clipboard.
	Image(path string) (protocol.Input, error)
	// Save writes a new file, and gives its path.
	Save(name, text string) (string, error)
	// Tilde shortens a path in the user's home folder.
	Tilde(path string) string
}
