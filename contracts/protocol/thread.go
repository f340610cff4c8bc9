package protocol

import "cmp"

// Thread is one conversation about one workspace.
type Thread struct {
	ID string `json:"id"` // a UUIDv7
	Setup
	AddDirs []string `json:"addDirs,omitempty"`
	Name    string   `json:"name,omitempty"`
	// Preview is the start of the user's first message.
	Preview        string `json:"preview"`
	ForkedFromID   string `json:"forkedFromId,omitempty"`
	ParentThreadID string `json:"parentThreadId,omitempty"`
	Archived       bool   `json:"archived,omitempty"`
	Ephemeral      bool   `json:"ephemeral"`
	Path           string `json:"path,omitempty"` // the thread's log
	CreatedAt      int64  `json:"createdAt"`      // Unix seconds
	UpdatedAt      int64  `json:"updatedAt"`
	// Agent is set where ParentThreadID is.
	Agent *Assignment `json:"agent,omitempty"`
	// WorktreeOf is set if Cwd lies in a worktree that Lintel made: it is the folder that Cwd is a copy of.
	WorktreeOf string `json:"worktreeOf,omitempty"`
	Goal       *Goal  `json:"goal,omitempty"`
	// TokenUsage is as of the last reply. Its total includes the thread's subagents.
	TokenUsage TokenUsage `json:"tokenUsage,omitzero"`
	// Phase is empty for a thread that is not open.
	Phase Phase `json:"phase,omitempty"`
	// Turns is filled only where an operation says so.
	Turns []Turn `json:"turns,omitempty"`
	// McpServers are those of the Opening, on their way to the thread's parts. They may hold secrets.
	McpServers map[string]McpServer `json:"-"`
	// WantsWorktree is the Opening's Worktree, on the same way.
	WantsWorktree bool `json:"-"`
}

// Setup is what a turn works with. In parameters, an empty field leaves that part as it is.
type Setup struct {
	Cwd   string `json:"cwd,omitempty"`
	Model string `json:"model,omitempty"` // provider/model
	// Effort is how hard the model reasons: none, minimal, low, medium, high, xhigh or max.
	Effort string `json:"effort,omitempty"`
	Mode   Mode   `json:"mode,omitempty"`
	// Sandbox and ApprovalPolicy replace those parts of the mode's preset. Setting a mode clears them, except
	// that only yolo clears read-only and untrusted.
	Sandbox        SandboxMode    `json:"sandbox,omitempty"`
	ApprovalPolicy ApprovalPolicy `json:"approvalPolicy,omitempty"`
	// Granular switches off questions besides those that the settings do. Setting a mode or a policy clears it.
	Granular Granular `json:"granular,omitzero"`
	// Offline withdraws the hosts that the settings allow, so that each needs a rule or an approval. Setting a
	// mode or a sandbox clears it.
	Offline bool `json:"offline,omitempty"`
	// ApprovalsReviewer is kept for clients of Codex's dialect, which get no approvals unless it is empty or user.
	ApprovalsReviewer string `json:"approvalsReviewer,omitempty"`
}

// Amend returns s with the parts that change sets. It is the one rule by which settings, stored threads, flags
// and requests are laid over each other.
func Amend(s, change Setup) Setup {
	if change.Mode != "" {
		s.Mode = change.Mode
		if s.Mode == ModeYolo || s.Sandbox != SandboxReadOnly {
			s.Sandbox = ""
		}
		if s.Mode == ModeYolo || s.ApprovalPolicy != AskUntrusted {
			s.ApprovalPolicy = ""
		}
	}
	if change.Mode != "" || change.ApprovalPolicy != "" || change.Granular != (Granular{}) {
		s.Granular = change.Granular
	}
	if change.Mode != "" || change.Sandbox != "" || change.Offline {
		s.Offline = change.Offline
	}
	s.ApprovalsReviewer = cmp.Or(change.ApprovalsReviewer, s.ApprovalsReviewer)
	s.Cwd, s.Model, s.Effort = cmp.Or(change.Cwd, s.Cwd), cmp.Or(change.Model, s.Model), cmp.Or(change.Effort, s.Effort)
	s.Sandbox, s.ApprovalPolicy = cmp.Or(change.Sandbox, s.Sandbox), cmp.Or(change.ApprovalPolicy, s.ApprovalPolicy)
	return s
}

// Turn is the work that follows from one input, up to the model's last message.
type Turn struct {
	ID         string     `json:"id"`
	TraceID    string     `json:"traceId,omitempty"`
	Status     TurnStatus `json:"status"`
	Error      *Error     `json:"error,omitempty"`
	StartedAt  int64      `json:"startedAt,omitempty"` // Unix seconds
	DurationMs int64      `json:"durationMs,omitempty"`
	Usage      Usage      `json:"usage"`
	// Objective is set if the thread took the turn by itself, towards its goal.
	Objective string `json:"objective,omitempty"`
	// Files are those that the turn changed, by tools or commands, without their diffs.
	Files []FileUpdate `json:"files,omitempty"`
	// Architecture is what the gate still objects to at the end of the turn.
	Architecture *ArchitectureCheck `json:"architecture,omitempty"`
	// Items is filled only where turns are read back.
	Items []Item `json:"items,omitempty"`
	// Omitted counts the items before those, which a MaxItems has left out.
	Omitted int `json:"omitted,omitempty"`
}

// TurnStatus says whether a turn runs, or how it ended.
type TurnStatus string

// The statuses of a turn.
const (
	TurnInProgress  TurnStatus = "inProgress"
	TurnDone        TurnStatus = "completed"
	TurnInterrupted TurnStatus = "interrupted"
	TurnFailed      TurnStatus = "failed"
)

// Phase is the state of a thread's turn.
type Phase string

// The phases.
const (
	PhaseIdle               Phase = "idle"
	PhaseProcessingInput    Phase = "processingInput"
	PhaseAwaitingModel      Phase = "awaitingModel"
	PhaseStreaming          Phase = "streaming"
	PhaseSchedulingTools    Phase = "schedulingTools"
	PhaseAwaitingPermission Phase = "awaitingPermission"
	PhaseExecutingTools     Phase = "executingTools"
	PhaseAggregatingResults Phase = "aggregatingResults"
	PhaseCompleting         Phase = "completing"
	PhaseError              Phase = "error"
)

// Input is one piece of what a user sends.
type Input struct {
	Type InputType `json:"type"`
	Text string    `json:"text,omitempty"`
	Path string    `json:"path,omitempty"`
	URL  string    `json:"url,omitempty"`
}

// InputType says which field of an Input is set.
type InputType string

// The types of Input.
const (
	InputText       InputType = "text"
	InputLocalImage InputType = "localImage" // Path
	InputImage      InputType = "image"      // URL, which must be a data: URL
)

// Usage counts tokens. InputTokens includes the cached and the cache-write tokens, and
// OutputTokens includes the reasoning tokens.
type Usage struct {
	InputTokens           int `json:"inputTokens"`
	CachedInputTokens     int `json:"cachedInputTokens"`
	CacheWriteInputTokens int `json:"cacheWriteInputTokens"`
	OutputTokens          int `json:"outputTokens"`
	ReasoningOutputTokens int `json:"reasoningOutputTokens"`
	TotalTokens           int `json:"totalTokens"`
	// Cost is in US dollars, and 0 where the price is not known.
	Cost float64 `json:"cost,omitempty"`
}

// Add returns the sum of u and v.
func (u Usage) Add(v Usage) Usage {
	u.InputTokens += v.InputTokens
	u.CachedInputTokens += v.CachedInputTokens
	u.CacheWriteInputTokens += v.CacheWriteInputTokens
	u.OutputTokens += v.OutputTokens
	u.ReasoningOutputTokens += v.ReasoningOutputTokens
	u.TotalTokens += v.TotalTokens
	u.Cost += v.Cost
	return u
}
