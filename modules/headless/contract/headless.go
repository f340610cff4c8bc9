// Package headless runs one task for a script or a CI job, and prints it.
package headless

import (
	"io"

	"github.com/lintel/lintel/contracts/protocol"
)

// Job is one turn and where to print it.
type Job struct {
	protocol.ThreadStartParams
	// Resume names the thread to go on with, or else Last a folder whose newest thread is meant.
	Resume string
	Last   string
	// Fork goes on in a copy of that thread, which may be open elsewhere.
	Fork bool

	Input        []protocol.Input
	OutputSchema protocol.JSON
	// Goal, if set, starts the first turn in place of Input, and all turns towards it are followed.
	Goal *protocol.GoalSetParams
	// Tool, if set, is called with Arguments in place of the model.
	Tool      string
	Arguments protocol.JSON
	// LastMessage is a file that gets the last message, if the turn completes.
	LastMessage string
	// JSON puts every event on Stdout, in the form of Codex's exec --json. Otherwise Stdout gets the
	// last message alone, and Stderr the progress.
	JSON bool
	// ReviewJSON makes a review's text on Stdout the JSON of its item.
	ReviewJSON     bool
	Stdout, Stderr io.Writer
}
