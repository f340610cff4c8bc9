package protocol

// Operations on threads. One whose parameters name a thread that is not open says so if it needs it open.
var (
	ThreadStart     = op[ThreadStartParams, ThreadResult]("thread/start")
	ThreadResume    = op[ThreadResumeParams, ThreadResult]("thread/resume")
	ThreadFork      = op[ThreadForkParams, ThreadResult]("thread/fork")
	ThreadList      = op[ThreadListParams, Page[Thread]]("thread/list")
	ThreadRead      = op[ThreadReadParams, ThreadResult]("thread/read")
	ThreadTurnsList = op[ThreadTurnsListParams, Page[Turn]]("thread/turns/list")
	ThreadNameSet   = op[ThreadNameSetParams, Empty]("thread/name/set")
	ThreadSetupSet  = op[ThreadSetupSetParams, ThreadResult]("thread/setup/set")
	ThreadArchive   = op[ThreadRef, Empty]("thread/archive")
	ThreadUnarchive = op[ThreadRef, ThreadResult]("thread/unarchive")
	ThreadDelete    = op[ThreadRef, Empty]("thread/delete")
	ThreadLeave     = op[ThreadRef, Empty]("thread/leave")
	ThreadRevert    = op[ThreadRevertParams, ThreadResult]("thread/revert")
	ThreadUndo      = op[UndoParams, Undo]("thread/undo")
	ThreadDiff      = op[ThreadRef, Page[FileUpdate]]("thread/diff")
	ThreadContext   = op[ThreadRef, Context]("thread/context")
	ThreadCompact   = op[ThreadCompactParams, TurnResult]("thread/compact/start")
	ThreadShell     = op[ThreadShellParams, TurnResult]("thread/shell")
	ThreadTool      = op[ThreadToolParams, TurnResult]("thread/tool/start")
)

// Operations on turns.
var (
	TurnStart      = op[TurnStartParams, TurnResult]("turn/start")
	TurnSteer      = op[TurnSteerParams, TurnSteerResult]("turn/steer")
	TurnInterrupt  = op[TurnInterruptParams, Empty]("turn/interrupt")
	ApprovalAnswer = op[ApprovalAnswerParams, Empty]("approval/answer")
)

// Empty is the result of an operation that has nothing to return.
type Empty struct{}

// Page is a list, or a part of one.
type Page[T any] struct {
	Data []T `json:"data"`
	// NextCursor asks for the next part. It is empty on the last one.
	NextCursor string `json:"nextCursor,omitempty"`
}

// ThreadRef names a thread.
type ThreadRef struct {
	ThreadID string `json:"threadId"`
}

// Place names a working folder. If it is empty, it is the engine's own.
type Place struct {
	Cwd string `json:"cwd,omitempty"`
}

// Opening is what the operations that open a thread share. What is left out stays as the thread
// had it, or comes from the settings.
type Opening struct {
	Setup
	// AddDirs are folders that the agent may write besides the working folder.
	AddDirs []string `json:"addDirs,omitempty"`
	// KeepDirs has AddDirs join the folders that the thread had, instead of replacing them.
	KeepDirs bool `json:"keepDirs,omitempty"`
	// McpServers are servers for this thread besides those of the settings, by name. They are not stored, and
	// a thread that is open already keeps those that it has.
	McpServers map[string]McpServer `json:"mcpServers,omitempty"`
	// Worktree moves the thread to a git worktree of its own, which starts as a copy of the working folder.
	// It is ignored by a thread that has one. A server refuses it, like other AddDirs, for a thread that is open already.
	Worktree bool `json:"worktree,omitempty"`
	// Unattended says that this client cannot ask a person, so every question is answered with no.
	Unattended bool `json:"unattended,omitempty"`
	// ExcludeTurns leaves the earlier turns out of the result.
	ExcludeTurns bool `json:"excludeTurns,omitempty"`
	// MaxItems keeps only so many of the newest items in the result and in later snapshots, besides those that
	// are still open. A result with fewer is the whole thread.
	MaxItems int `json:"maxItems,omitempty"`
}

// Descent makes a new thread a subagent. Only the parent's own tools can open one; a client gets CodeConflict.
// Whatever its Setup says, it has the mode, the sandbox and the approval policy that its parent has at
// each moment. Its questions go to its parent's clients, and its usage counts as its parent's too.
type Descent struct {
	ParentThreadID string      `json:"parentThreadId,omitempty"`
	Agent          *Assignment `json:"agent,omitempty"`
}

// ThreadStartParams opens a new thread.
type ThreadStartParams struct {
	Opening
	Descent
	// Ephemeral keeps the thread off the disk.
	Ephemeral bool `json:"ephemeral,omitempty"`
}

// ThreadResumeParams opens a stored thread, or joins one that is open. If another process has it open,
// the answer is CodeConflict.
type ThreadResumeParams struct {
	ThreadID string `json:"threadId"`
	Opening
}

// ThreadForkParams opens a new thread that starts as a copy of another.
type ThreadForkParams struct {
	ThreadID string `json:"threadId"`
	// LastTurnID is the last turn that is copied; by default, the newest.
	LastTurnID string `json:"lastTurnId,omitempty"`
	Opening
	Descent
}

// ThreadResult carries the thread that an operation opened, read or changed.
type ThreadResult struct {
	Thread Thread `json:"thread"`
}

// ThreadListParams asks for stored threads, the most recently used first.
type ThreadListParams struct {
	// Cwd keeps only the threads of this folder.
	Cwd string `json:"cwd,omitempty"`
	// SearchTerm keeps only the threads whose name or text holds all of its words.
	SearchTerm string `json:"searchTerm,omitempty"`
	// Archived lists the archived threads in place of the others.
	Archived bool   `json:"archived,omitempty"`
	Cursor   string `json:"cursor,omitempty"`
	Limit    int    `json:"limit,omitempty"`
}

// ThreadReadParams reads a thread without opening it.
type ThreadReadParams struct {
	ThreadID     string `json:"threadId"`
	IncludeTurns bool   `json:"includeTurns,omitempty"`
}

// ThreadTurnsListParams asks for a thread's turns with their items.
type ThreadTurnsListParams struct {
	ThreadID string `json:"threadId"`
	// SortDirection is asc, or desc (the default) for the newest first.
	SortDirection string `json:"sortDirection,omitempty"`
	// Cursor is a page's NextCursor. With desc, ID/N gives what comes before the items of a turn with that ID
	// and N Omitted.
	Cursor string `json:"cursor,omitempty"`
	// Limit counts turns. It is 50 by default, unless MaxItems is set.
	Limit int `json:"limit,omitempty"`
	// MaxItems ends a page of desc after so many items, even within a turn. The next then starts with that turn again.
	MaxItems int `json:"maxItems,omitempty"`
}

// ThreadNameSetParams names a thread.
type ThreadNameSetParams struct {
	ThreadID string `json:"threadId"`
	Name     string `json:"name"`
}

// ThreadSetupSetParams changes the given parts of an open thread's setup. A running turn takes the new
// mode at its next step, and the rest holds from the next turn.
type ThreadSetupSetParams struct {
	ThreadID string `json:"threadId"`
	Setup
}

// ThreadRevertParams takes an idle thread's conversation back to before a turn. Files stay as they are.
type ThreadRevertParams struct {
	ThreadID     string `json:"threadId"`
	BeforeTurnID string `json:"beforeTurnId"`
}

// ThreadCompactParams starts a turn that only summarises the history.
type ThreadCompactParams struct {
	ThreadID string `json:"threadId"`
	// Focus says what the summary should keep.
	Focus string `json:"focus,omitempty"`
}

// ThreadShellParams starts a turn that only runs the user's own command, unconfined. The model sees it
// and its output in the next turn.
type ThreadShellParams struct {
	ThreadID string `json:"threadId"`
	Command  string `json:"command"`
}

// ThreadToolParams starts a turn that only calls one tool, through the same gates as the model's calls.
// The turn fails if the call does. The model sees the result in the next turn.
type ThreadToolParams struct {
	ThreadID  string `json:"threadId"`
	Tool      string `json:"tool"`
	Arguments JSON   `json:"arguments,omitempty"`
}

// TurnStartParams gives a thread something to do. Its Setup holds for this turn alone.
type TurnStartParams struct {
	ThreadID string  `json:"threadId"`
	Input    []Input `json:"input"`
	Setup
	// OutputSchema is a JSON Schema that the last message must fit.
	OutputSchema JSON `json:"outputSchema,omitempty"`
	// Queue lets the turn wait for those before it. Without it, a busy thread gives CodeConflict.
	Queue bool `json:"queue,omitempty"`
	// TraceID follows the submission through all that it causes. By default it is new.
	TraceID string `json:"traceId,omitempty"`
	// ParentTurnID makes a subagent's turn a part of that running turn of its parent: it ends with it at the
	// latest, and its usage and its changes count as that turn's.
	ParentTurnID string `json:"parentTurnId,omitempty"`
}

// TurnResult carries the turn that an operation started or queued.
type TurnResult struct {
	Turn Turn `json:"turn"`
}

// TurnSteerParams adds input to the running turn, for the model's next step.
type TurnSteerParams struct {
	ThreadID string  `json:"threadId"`
	Input    []Input `json:"input"`
	// ExpectedTurnID gives CodeConflict if that turn no longer takes input.
	ExpectedTurnID string `json:"expectedTurnId,omitempty"`
}

// TurnSteerResult names the turn that took the input.
type TurnSteerResult struct {
	TurnID string `json:"turnId"`
}

// TurnInterruptParams ends a running turn, or takes a queued one out of the queue. Ending the running
// turn empties the queue.
type TurnInterruptParams struct {
	ThreadID string `json:"threadId"`
	TurnID   string `json:"turnId"`
}

// ApprovalAnswerParams gives a person's answer to an ApprovalRequested event.
type ApprovalAnswerParams struct {
	ThreadID   string `json:"threadId"`
	ApprovalID string `json:"approvalId"`
	Answer
}
