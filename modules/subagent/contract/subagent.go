// Package subagent is how one thread has others work for it: their roles, their bounds and their mail.
package subagent

import (
	"context"

	"github.com/lintel/lintel/contracts/protocol"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// Settings are the user's choices. With either at 0, the model can start none.
type Settings struct {
	// MaxSubagents is how many subagents of one thread may work at once.
	MaxSubagents *int `json:"max_subagents,omitempty"`
	// MaxSubagentDepth is how many levels of subagents there may be.
	MaxSubagentDepth *int `json:"max_subagent_depth,omitempty"`
}

// The defaults of the Settings.
const (
	DefaultMax   = 12
	DefaultDepth = 2
)

// The roles that are built in. Both only read.
const (
	Explorer = "explorer"
	Reviewer = "reviewer"
)

// Run has a new subagent do one task, and returns when it has ended. It is safe for concurrent use, and
// waits while MaxSubagents others work. When ctx ends, the subagent is interrupted. An error means that
// there is no answer: the task was refused, or its turn failed or was interrupted.
//
// If turn is the thread's running turn, the subagent is a part of it: that turn's usage, undo and gate cover
// it, and it is interrupted when that turn ends. For work that outlives a turn, pass the thread's own Turn,
// which has no ID. The thread's model hears nothing of the subagent; its clients do.
type Run func(ctx context.Context, turn tools.Turn, task Task) (Answer, error)

// Task is one piece of work for a subagent. Only Prompt is needed.
type Task struct {
	// Name is what users see. A number is added if it is taken. By default it is the role's.
	Name string
	// Role is that of a role file, or a built-in one. Without one the subagent has its parent's tools.
	Role   string
	Prompt string
	// OutputSchema is a JSON Schema that Answer.Text then fits.
	OutputSchema protocol.JSON
	// Model is provider/model. By default it is the role's, or else the parent's.
	Model string
	// Module confines its writes to that module of the architecture policy.
	Module string
	// Worktree has it work in a copy of the repository.
	Worktree bool
	// Fork starts it with its parent's conversation.
	Fork bool
}

// Answer is what a subagent came to.
type Answer struct {
	ThreadID string
	// Text is its last message.
	Text string
	// Unmerged are the files that it changed in its worktree. The tool merge_worktree, with ThreadID as its
	// name, brings them back.
	Unmerged []string
}
