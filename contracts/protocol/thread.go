package protocol

// Thread is one conversation about one workspace.
type Thread struct {
	ID        string `json:"id"` // a UUIDv7
	Cwd       string `json:"cwd"`
	Model     string `json:"model"` // provider/model
	Mode      Mode   `json:"mode"`
	Path      string `json:"path,omitempty"` // the thread's log
	CreatedAt int64  `json:"createdAt"`      // Unix seconds
}

// Turn is the work that follows from one input, up to the model's last message.
type Turn struct {
	ID     string     `json:"id"`
	Status TurnStatus `json:"status"`
	Error  *Error     `json:"error,omitempty"`
	Usage  Usage      `json:"usage"`
	// Architecture is what the gate still objects to at the end of the turn.
	Architecture *ArchitectureCheck `json:"architecture,omitempty"`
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
}

// InputType says which field of an Input is set.
type InputType string

// The types of Input.
const (
	InputText InputType = "text"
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
}

// Add returns the sum of u and v.
func (u Usage) Add(v Usage) Usage {
	u.InputTokens += v.InputTokens
	u.CachedInputTokens += v.CachedInputTokens
	u.CacheWriteInputTokens += v.CacheWriteInputTokens
	u.OutputTokens += v.OutputTokens
	u.ReasoningOutputTokens += v.ReasoningOutputTokens
	u.TotalTokens += v.TotalTokens
	return u
}
