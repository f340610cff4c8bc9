// Package prompt is what the model is told, as named sections.
package prompt

import (
	"time"

	"github.com/lintel/lintel/contracts/protocol"
)

// Compose gives the sections that a situation calls for, in the order in which they are told. It is
// called when a thread opens, when the user speaks, when the setup changes and after calls that touched
// files, so it is cheap. A section that it gave before and leaves out now stays in force.
type Compose func(Situation) []Section

// Situation is where a thread stands before a request.
type Situation struct {
	protocol.Setup
	Now time.Time
	// ContextWindow is the model's, in tokens. Budgets shrink with a small one.
	ContextWindow int
	// Unattended says that no person can answer a question.
	Unattended bool
	// ReadOnly and Module, the id of the one that it may write, bound a subagent whatever its Setup allows.
	ReadOnly bool
	Module   string
	// Unconfined says that the machine has no sandbox, and HoldsReaders that it has one for reading all the same.
	Unconfined, HoldsReaders bool
	// Input is what the user has just said, in which $name calls up a skill.
	Input string
	// Relayed says that Input is not in the user's own words, as a subagent's task is not.
	Relayed bool
	// Paths are the files that the last calls read or changed.
	Paths []string
	// Told are the topics that the history holds. They come with Input, so that a resumed thread is told of
	// instructions that have since changed or gone.
	Told []string
}

// Section is one subject of the prompt.
type Section struct {
	Name string
	Text string
	// Stable sections make up the system prompt, which is fixed when the thread starts. Any other is
	// appended to the history as a notice whenever its text changes, so that the prefix only grows.
	Stable bool
	// Warning is shown to the user when the section is told: what was left out of it, and why.
	Warning string
}
