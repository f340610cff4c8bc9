package protocol

// Operations on the goal of an open thread.
var (
	// GoalSet sets a goal or changes it. If the goal is then active and the thread idle, a turn starts.
	GoalSet = op[GoalSetParams, GoalResult]("thread/goal/set")
	GoalGet = op[ThreadRef, GoalResult]("thread/goal/get")
	// GoalClear drops the goal. A running turn goes on to its end.
	GoalClear = op[ThreadRef, GoalClearResult]("thread/goal/clear")
)

// Goal is an objective towards which a thread takes one turn after another.
type Goal struct {
	ThreadID  string     `json:"threadId"`
	Objective string     `json:"objective"`
	Status    GoalStatus `json:"status"`
	// Reason says why it is no longer active.
	Reason string `json:"reason,omitempty"`
	// TokenBudget bounds TokensUsed, which counts output and uncached input, of subagents too.
	TokenBudget     int   `json:"tokenBudget,omitempty"`
	TokensUsed      int   `json:"tokensUsed"`
	TimeUsedSeconds int64 `json:"timeUsedSeconds"`
	CreatedAt       int64 `json:"createdAt"` // Unix seconds
	UpdatedAt       int64 `json:"updatedAt"`
}

// GoalStatus says whether a goal is pursued, or why not.
type GoalStatus string

// The statuses of a goal.
const (
	GoalActive        GoalStatus = "active"
	GoalPaused        GoalStatus = "paused" // by the user, or by a turn that was interrupted or failed
	GoalBlocked       GoalStatus = "blocked"
	GoalBudgetLimited GoalStatus = "budgetLimited"
	GoalComplete      GoalStatus = "complete"
)

// GoalSetParams changes the parts that are given. A new Objective makes a new, active goal.
type GoalSetParams struct {
	ThreadID    string     `json:"threadId"`
	Objective   string     `json:"objective,omitempty"`
	Status      GoalStatus `json:"status,omitempty"`
	TokenBudget int        `json:"tokenBudget,omitempty"`
	// Reason goes with Status.
	Reason string `json:"reason,omitempty"`
	// OutputSchema is that of the turns that this starts.
	OutputSchema JSON `json:"outputSchema,omitempty"`
}

// GoalResult carries a thread's goal, if it has one.
type GoalResult struct {
	Goal *Goal `json:"goal,omitempty"`
}

// GoalClearResult says whether there was a goal.
type GoalClearResult struct {
	Cleared bool `json:"cleared"`
}

// GoalUpdated carries a goal that is new or has changed. If it is active when a turn completes, another
// turn follows.
type GoalUpdated struct {
	Goal Goal `json:"goal"`
}

// GoalCleared says that a thread has no goal any more.
type GoalCleared struct{}
