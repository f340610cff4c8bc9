package protocol

// Operations on the subagents of an open thread.
var (
	// SubagentList lists them in the order of their start, closed ones too.
	SubagentList = op[ThreadRef, Page[Subagent]]("agent/list")
	// SubagentInterrupt ends a subagent's turn, and those of its own subagents.
	SubagentInterrupt = op[SubagentRef, Empty]("agent/interrupt")
	// SubagentClose also ends its processes. Its log and its worktree's changes stay.
	SubagentClose = op[SubagentRef, Empty]("agent/close")
)

// SubagentRef names a subagent of a thread.
type SubagentRef struct {
	ThreadID string `json:"threadId"`
	// Agent is its name or the id of its thread.
	Agent string `json:"agent"`
}

// Subagent is a thread that works for another one. ThreadRead gives its transcript.
type Subagent struct {
	// ID is its thread's.
	ID string `json:"id"`
	Assignment
	// Worktree is the folder of its own copy of the repository.
	Worktree string `json:"worktree,omitempty"`
	// Task is the start of what it was last asked to do.
	Task string `json:"task,omitempty"`
	SubagentState
	// Activity is what it does now, in one line.
	Activity string `json:"activity,omitempty"`
	// Usage includes that of its own subagents, and is included in its parent's.
	Usage Usage `json:"usage"`
}

// Assignment is what a subagent is for.
type Assignment struct {
	// Name is unique among its parent's subagents.
	Name string `json:"name"`
	Role string `json:"role,omitempty"`
	// Module is the one module of the architecture policy that it may write.
	Module string `json:"module,omitempty"`
}

// SubagentState is how far a subagent has come.
type SubagentState struct {
	Status SubagentStatus `json:"status"`
	// Message is its last answer, or why it failed.
	Message string `json:"message,omitempty"`
}

// SubagentStatus says whether a subagent works, or how its last turn ended.
type SubagentStatus string

// The statuses of a subagent.
const (
	SubagentPending     SubagentStatus = "pendingInit" // it waits for others to finish
	SubagentRunning     SubagentStatus = "running"
	SubagentInterrupted SubagentStatus = "interrupted"
	SubagentCompleted   SubagentStatus = "completed"
	SubagentErrored     SubagentStatus = "errored"
	SubagentClosed      SubagentStatus = "shutdown"
)

// SubagentChanged is an event of the parent's thread. It carries a subagent whose status or activity is new.
type SubagentChanged struct {
	Agent Subagent `json:"agent"`
}

// SubagentCall is a call of one of the tools that steer subagents.
type SubagentCall struct {
	// Tool is spawnAgent, sendMessage, followupTask, wait, interruptAgent, resumeAgent, closeAgent or listAgents.
	Tool              string   `json:"tool"`
	SenderThreadID    string   `json:"senderThreadId"`
	ReceiverThreadIDs []string `json:"receiverThreadIds"`
	// Names are those of the receivers.
	Names  []string `json:"names,omitempty"`
	Prompt string   `json:"prompt,omitempty"`
	// AgentsStates has the state of each receiver after the call, by its thread's id.
	AgentsStates map[string]SubagentState `json:"agentsStates"`
	Outcome
}

// Operations on the worktrees that Lintel has made. To bring back the changes in one, call the tool
// merge_worktree with ThreadTool, in a thread of its Origin.
var (
	// WorktreeList lists those that are copies of a folder.
	WorktreeList = op[Place, Page[Worktree]]("worktree/list")
	// WorktreeRemove gives CodeConflict while a thread works in it.
	WorktreeRemove = op[WorktreeRemoveParams, Empty]("worktree/remove")
)

// Worktree is a thread's own copy of a repository.
type Worktree struct {
	// ID is that of its thread.
	ID string `json:"id"`
	// Path is the copy of the folder Origin.
	Path   string `json:"path"`
	Origin string `json:"origin"`
	// Files have changes that are not merged. They run from the repository's root, with forward slashes.
	Files []string `json:"files"`
}

// WorktreeRemoveParams names a worktree to delete.
type WorktreeRemoveParams struct {
	ID string `json:"id"`
	// Force also deletes one that has changes that are not merged.
	Force bool `json:"force,omitempty"`
}
