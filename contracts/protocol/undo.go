package protocol

// UndoParams goes back through a thread's turns, or forward again. The thread must be idle.
type UndoParams struct {
	ThreadID string `json:"threadId"`
	// BeforeTurnID takes back that turn and all later ones. By default it is the newest turn that
	// changed files.
	BeforeTurnID string `json:"beforeTurnId,omitempty"`
	// Redo reverses the newest undo.
	Redo bool `json:"redo,omitempty"`
	// Files and Conversation say what goes back.
	Files        bool `json:"files,omitempty"`
	Conversation bool `json:"conversation,omitempty"`
	// Preview changes nothing.
	Preview bool `json:"preview,omitempty"`
}

// Undo is what an undo or a redo does.
type Undo struct {
	ThreadID string `json:"threadId"`
	// TurnIDs are the turns that it takes back or brings back, the oldest first.
	TurnIDs []string     `json:"turnIds"`
	Changes []FileUpdate `json:"changes,omitempty"`
	// Kept are files that stay as they are, because they were edited after the turn.
	Kept []string `json:"kept,omitempty"`
	// Notes say what checkpoints do not cover.
	Notes []string `json:"notes,omitempty"`
}

// Restore is an undo or a redo of files alone. It is among the items of the turn after whose end it
// was made.
type Restore struct {
	Redo bool `json:"redo,omitempty"`
	// Changes are without their diffs.
	Changes []FileUpdate `json:"changes,omitempty"`
}

// Restored adds a Restore to a turn that has ended.
type Restored struct {
	Item Item `json:"item"`
}
