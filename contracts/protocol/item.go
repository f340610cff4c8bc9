package protocol

import "encoding/json"

// Item is one entry of a transcript. In JSON the body's fields stand beside "id" and "type".
type Item struct {
	ID   string
	Body ItemBody
}

// ItemBody is one of the types in ItemTypes, held by value.
type ItemBody any

// ItemTypes maps each item's "type" to its body.
var ItemTypes = map[string]ItemBody{
	"userMessage":         UserMessage{},
	"agentMessage":        AgentMessage{},
	"reasoning":           Reasoning{},
	"commandExecution":    CommandExecution{},
	"fileChange":          FileChange{},
	"dynamicToolCall":     ToolUse{},
	"mcpToolCall":         McpToolCall{},
	"webSearch":           WebSearch{},
	"contextCompaction":   ContextCompaction{},
	"architectureCheck":   ArchitectureCheck{},
	"restore":             Restore{},
	"collabAgentToolCall": SubagentCall{},
	"enteredReviewMode":   ReviewBegun{},
	"exitedReviewMode":    Review{},
}

// Status says how far an item that does something has come.
type Status string

// The statuses of an item.
const (
	InProgress Status = "inProgress"
	Completed  Status = "completed"
	Failed     Status = "failed"
	Declined   Status = "declined"
)

// UserMessage is what the user sent.
type UserMessage struct {
	Content []Input `json:"content"`
}

// AgentMessage is what the model said, in Markdown.
type AgentMessage struct {
	Text string `json:"text"`
	// Abandoned marks text from an attempt that broke off. The model does not see it again.
	Abandoned bool `json:"abandoned,omitempty"`
}

// Reasoning is the readable part of the model's thinking.
type Reasoning struct {
	Content []string `json:"content,omitempty"`
}

// Outcome is the part that the items of all tool calls share.
type Outcome struct {
	Status Status `json:"status"`
	// Reason tells a person why the call was declined or could not run.
	Reason string `json:"reason,omitempty"`
	// Saved are the rules that the user saved by approving it for always.
	Saved []string `json:"saved,omitempty"`
	// Violations are set when the architecture gate declined it.
	Violations []Violation `json:"violations,omitempty"`
}

// CommandExecution is a shell command.
type CommandExecution struct {
	Command          string `json:"command"`
	Cwd              string `json:"cwd"`
	AggregatedOutput string `json:"aggregatedOutput,omitempty"`
	ExitCode         *int   `json:"exitCode,omitempty"`
	DurationMs       int64  `json:"durationMs,omitempty"`
	// Stopped says why Lintel ended it, such as an interrupt or a time limit. ExitCode is then that of the kill.
	Stopped string `json:"stopped,omitempty"`
	// JobID is set if the command, or something that it started, goes on in the background.
	JobID int `json:"jobId,omitempty"`
	Outcome
}

// FileChange is an edit of one or more files, which land together or not at all.
type FileChange struct {
	Changes []FileUpdate `json:"changes"`
	// Agent names the subagent that made it in this thread's folder.
	Agent string `json:"agent,omitempty"`
	Outcome
}

// FileUpdate is the part of an edit that concerns one file.
type FileUpdate struct {
	Path string     `json:"path"` // absolute
	Kind ChangeKind `json:"kind"`
	Diff string     `json:"diff"` // unified
	// Added and Removed count lines. They are set only where Diff is left out.
	Added   int `json:"added,omitempty"`
	Removed int `json:"removed,omitempty"`
}

// ChangeKind says what happens to a file.
type ChangeKind struct {
	Type     string `json:"type"` // add, update or delete
	MovePath string `json:"move_path,omitempty"`
}

// ToolUse is a call of any tool that has no item type of its own.
type ToolUse struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	// Verb and Subject word the call for a person, as in "Search" and "TODO in cmd".
	Verb    string `json:"verb,omitempty"`
	Subject string `json:"subject,omitempty"`
	// Answers are the user's, in the order of the call's questions.
	Answers []string `json:"answers,omitempty"`
	// Summary is the call's result in one line, for a person.
	Summary string `json:"summary,omitempty"`
	Outcome
}

// WebSearch is a search that the provider ran for the model.
type WebSearch struct {
	Query string `json:"query"`
}

// ContextCompaction is a rewrite that made the history smaller.
type ContextCompaction struct {
	// Kind is micro where only old tool output was dropped, and otherwise summary.
	Kind   string `json:"kind"`
	Reason string `json:"reason"`
	// TokensBefore and TokensAfter are estimates.
	TokensBefore int `json:"tokensBefore"`
	TokensAfter  int `json:"tokensAfter,omitempty"`
}

type itemHead struct {
	ID   string `json:"id"`
	Type string `json:"type"`
}

// MarshalJSON implements json.Marshaler.
func (i Item) MarshalJSON() ([]byte, error) {
	return joinObjects(itemHead{i.ID, nameOf(ItemTypes, i.Body)}, i.Body)
}

// UnmarshalJSON implements json.Unmarshaler.
func (i *Item) UnmarshalJSON(data []byte) (err error) {
	var head itemHead
	if err := json.Unmarshal(data, &head); err != nil {
		return err
	}
	i.ID = head.ID
	i.Body, err = decodeNamed(ItemTypes, head.Type, data)
	return err
}
