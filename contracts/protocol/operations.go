package protocol

// The operations.
var (
	ThreadStart    = Op[ThreadStartParams, ThreadResult]{"thread/start"}
	TurnStart      = Op[TurnStartParams, TurnResult]{"turn/start"}
	TurnInterrupt  = Op[TurnInterruptParams, Empty]{"turn/interrupt"}
	ApprovalAnswer = Op[ApprovalAnswerParams, Empty]{"approval/answer"}
)

// Empty is the result of an operation that has nothing to return.
type Empty struct{}

// ThreadStartParams opens a new thread. What is left out comes from the settings.
type ThreadStartParams struct {
	Cwd   string `json:"cwd,omitempty"`
	Model string `json:"model,omitempty"`
	Mode  Mode   `json:"mode,omitempty"`
	// Unattended says that this client cannot ask a person, so every question is answered with no.
	Unattended bool `json:"unattended,omitempty"`
}

// ThreadResult carries the thread that an operation opened or changed.
type ThreadResult struct {
	Thread Thread `json:"thread"`
}

// TurnStartParams gives an idle thread something to do.
type TurnStartParams struct {
	ThreadID string  `json:"threadId"`
	Input    []Input `json:"input"`
}

// TurnResult carries the turn that an operation started.
type TurnResult struct {
	Turn Turn `json:"turn"`
}

// TurnInterruptParams ends a running turn.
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
