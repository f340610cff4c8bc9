// Package memory is what outlasts a thread: notes, and the history of every change to them.
package memory

// Settings are the user's choices.
type Settings struct {
	// Memory, if false, leaves out the index and the tools.
	Memory *bool `json:"memory,omitempty"`
	// Learning lets each new thread learn from the project's earlier ones, which spends tokens.
	Learning bool `json:"memory_learning,omitempty"`
}

// File is a note as it is stored.
type File struct {
	// Global says that every project sees it.
	Global bool
	// Name has no extension.
	Name string
	Text string
}

// Edit replaces the text of a File. An empty text stands for no file.
type Edit struct {
	File
	// Was is the text that the edit was made from.
	Was string
}

// Store holds the notes that one project may see: its own and the global ones. Any number of processes
// may use it at once.
type Store interface {
	// Files gives the global notes and then the project's, each by name. It takes no lock.
	Files() ([]File, error)
	// Commit makes all the edits, as one change, or none. It refuses a secret with CodeInvalid, and gives
	// CodeConflict if a note is no longer what it was. The id is empty if nothing changed.
	Commit(message string, edits []Edit) (id string, err error)
}
