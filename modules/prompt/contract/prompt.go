// Package prompt is what the model is told, as named sections.
package prompt

import (
	"time"

	"github.com/lintel/lintel/contracts/protocol"
)

// Compose gives every section that holds in a situation, in the order in which they are told.
type Compose func(Situation) []Section

// Situation is where a thread stands before a request.
type Situation struct {
	Cwd  string
	Mode protocol.Mode
	Now  time.Time
}

// Section is one subject of the prompt.
type Section struct {
	Name string
	Text string
	// Stable sections make up the system prompt, which is fixed when the thread starts. Any other is
	// appended to the history as a notice whenever its text changes, so that the prefix only grows.
	Stable bool
}
