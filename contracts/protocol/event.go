package protocol

import "encoding/json"

// Event is something that happened in a thread. In JSON it is a JSON-RPC notification, with the
// body's fields beside the ids in "params".
type Event struct {
	ThreadID string
	TurnID   string
	// Seq rises with each event of a thread that a server shares. Deltas that travel as one have the
	// number of the last.
	Seq  int64
	Body EventBody
}

// EventBody is one of the types in EventTypes, held by value.
type EventBody any

// EventTypes maps each event's method to its body.
var EventTypes = map[string]EventBody{
	"thread/changed":                    ThreadChanged{},
	"thread/lease/changed":              LeaseChanged{},
	"thread/snapshot":                   Snapshot{},
	"thread/synced":                     Synced{},
	"thread/restored":                   Restored{},
	"link/changed":                      LinkChanged{},
	"thread/notice":                     Notice{},
	"job/changed":                       JobsChanged{},
	"agent/changed":                     SubagentChanged{},
	"workflow/run/changed":              WorkflowChanged{},
	"thread/goal/updated":               GoalUpdated{},
	"thread/goal/cleared":               GoalCleared{},
	"turn/plan/updated":                 PlanUpdated{},
	"turn/diff/updated":                 DiffUpdated{},
	"item/judged":                       Judged{},
	"turn/started":                      TurnStarted{},
	"turn/phase/changed":                PhaseChanged{},
	"turn/completed":                    TurnCompleted{},
	"item/started":                      ItemStarted{},
	"item/completed":                    ItemCompleted{},
	"item/agentMessage/delta":           MessageDelta{},
	"item/reasoning/textDelta":          ReasoningDelta{},
	"item/commandExecution/outputDelta": OutputDelta{},
	"item/commandExecution/progress":    OutputProgress{},
	"approval/requested":                ApprovalRequested{},
	"approval/resolved":                 ApprovalResolved{},
	"thread/tokenUsage/updated":         UsageUpdated{},
	"error":                             Retrying{},
	"warning":                           Warning{},
}

// ThreadChanged carries a thread whose name or setup has changed, or whose conversation went back.
// When a tool emits it, only the Setup counts, as a change to make.
type ThreadChanged struct {
	Thread Thread `json:"thread"`
}

// Notice is news for the model, such as the end of a background command. It gets it at its next step.
type Notice struct {
	Text string `json:"text"`
}

// PlanUpdated carries the model's whole plan.
type PlanUpdated struct {
	Explanation string     `json:"explanation,omitempty"`
	Plan        []PlanStep `json:"plan"`
}

// PlanStep is one line of a plan.
type PlanStep struct {
	Step string `json:"step"`
	// Status is pending, inProgress or completed.
	Status string `json:"status"`
}

// DiffUpdated carries all that a turn has changed, as one unified diff.
type DiffUpdated struct {
	Diff string `json:"diff"`
}

// TurnStarted opens a turn.
type TurnStarted struct {
	Turn Turn `json:"turn"`
}

// PhaseChanged reports each move of the turn's state machine.
type PhaseChanged struct {
	Phase Phase `json:"phase"`
}

// TurnCompleted is the last event of a turn, however it ended, except for Restored.
type TurnCompleted struct {
	Turn Turn `json:"turn"`
}

// ItemStarted opens an item. Exactly one ItemCompleted follows it.
type ItemStarted struct {
	Item Item `json:"item"`
}

// ItemCompleted carries an item whole. It is in the thread's log by then.
type ItemCompleted struct {
	Item Item `json:"item"`
}

// Delta is more text for an open item.
type Delta struct {
	ItemID string `json:"itemId"`
	Delta  string `json:"delta"`
}

// MessageDelta continues an AgentMessage.
type MessageDelta Delta

// ReasoningDelta continues a Reasoning item.
type ReasoningDelta Delta

// OutputDelta continues the output of a CommandExecution.
type OutputDelta Delta

// ApprovalRequested holds a tool call until a client answers with ApprovalAnswer.
type ApprovalRequested Approval

// ApprovalResolved says that a question no longer waits.
type ApprovalResolved struct {
	ApprovalID string `json:"approvalId"`
	Answer
}

// UsageUpdated follows each reply of the model.
type UsageUpdated struct {
	TokenUsage TokenUsage `json:"tokenUsage"`
}

// TokenUsage is what a thread has used, and how full its context is.
type TokenUsage struct {
	Total Usage `json:"total"`
	Last  Usage `json:"last"`
	// ContextTokens is how much of the window the history fills.
	ContextTokens      int `json:"contextTokens,omitempty"`
	ModelContextWindow int `json:"modelContextWindow,omitempty"`
}

// Retrying says that a request to the model failed and will be sent again after a wait.
type Retrying struct {
	Error   Error `json:"error"`
	Attempt int   `json:"attempt"`
	WaitMs  int64 `json:"waitMs"`
}

// Warning is something that the user should know and that stops nothing.
type Warning struct {
	Message string `json:"message"`
}

type notification struct {
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
}

type eventHead struct {
	ThreadID string `json:"threadId"`
	TurnID   string `json:"turnId,omitempty"`
	Seq      int64  `json:"seq,omitempty"`
}

// MarshalJSON implements json.Marshaler.
func (e Event) MarshalJSON() ([]byte, error) {
	params, err := joinObjects(eventHead{e.ThreadID, e.TurnID, e.Seq}, e.Body)
	if err != nil {
		return nil, err
	}
	return json.Marshal(notification{nameOf(EventTypes, e.Body), params})
}

// UnmarshalJSON implements json.Unmarshaler.
func (e *Event) UnmarshalJSON(data []byte) (err error) {
	var n notification
	if err := json.Unmarshal(data, &n); err != nil {
		return err
	}
	var head eventHead
	if err := json.Unmarshal(n.Params, &head); err != nil {
		return err
	}
	e.ThreadID, e.TurnID, e.Seq = head.ThreadID, head.TurnID, head.Seq
	e.Body, err = decodeNamed(EventTypes, n.Method, n.Params)
	return err
}
