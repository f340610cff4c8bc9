// Package checkpoint is what the workspace held before a turn, and the way back to it.
package checkpoint

import (
	"context"
	"errors"

	"github.com/lintel/lintel/contracts/protocol"
	patch "github.com/lintel/lintel/modules/patch/contract"
)

// Settings are the user's choices.
type Settings struct {
	// CheckpointMaxMB bounds what is kept for one workspace. Zero means DefaultMaxMB.
	CheckpointMaxMB int `json:"checkpoint_max_mb,omitempty"`
}

// DefaultMaxMB is in MiB.
const DefaultMaxMB = 2048

// MaxFileSize is the most bytes of a file whose change by a command can be undone.
const MaxFileSize = 16 << 20

// Store holds the checkpoints of one workspace. Several processes may share them.
type Store interface {
	// Begin starts to take a turn's checkpoint, and returns at once.
	Begin(threadID, turnID string) Turn
	// Undo restores files, or with params.Preview only says what it would do. An empty ThreadID means
	// the thread that changed this workspace last. Turn ids sort by time, so BeforeTurnID need not be a
	// turn that changed files. With nothing to undo or redo, it gives CodeNotFound.
	Undo(ctx context.Context, params protocol.UndoParams) (protocol.Undo, error)
	// Diff is the net effect of a thread's turns that are not undone.
	Diff(ctx context.Context, threadID string) ([]protocol.FileUpdate, error)
}

// ErrNoRoom marks an error of Changing that a full disk caused, as opposed to a stated limit.
var ErrNoRoom = errors.New("there is no room for a checkpoint")

// Turn follows what one turn changes. It is safe for concurrent use.
type Turn interface {
	// Changing comes before an edit with this plan or, if the plan is empty, a command, which waits for
	// the checkpoint. Any other write counts as the user's. Call done once the change has returned.
	// An error says why the change cannot be undone, and done is valid all the same.
	Changing(ctx context.Context, plan patch.Plan) (done func(), err error)
	// End stores and returns what the turn changed. If Changing was never called, it drops the
	// checkpoint without waiting for it.
	End(ctx context.Context) ([]protocol.FileUpdate, error)
}
