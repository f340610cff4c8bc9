package protocol

import "encoding/json"

// Message is one entry of the history that the model sees. It never changes once it is in a
// history, so its address identifies it and a wire encodes it once.
type Message struct {
	Role Role   `json:"role"`
	Text string `json:"text,omitempty"`

	// Images belong to RoleUser and RoleTool.
	Images []Image `json:"images,omitempty"`
	// Topic marks a notice or a tool's result whose Text holds, through every compaction, until a later
	// message on the same topic replaces it.
	Topic string `json:"topic,omitempty"`

	// Reasoning, Calls and Native belong to RoleAssistant.
	Reasoning string     `json:"reasoning,omitempty"`
	Calls     []ToolCall `json:"calls,omitempty"`
	Native    *Native    `json:"native,omitempty"`

	// CallID and Failed belong to RoleTool.
	CallID string `json:"callId,omitempty"`
	Failed bool   `json:"failed,omitempty"`
	// Paths are the absolute paths of the files that the call read or changed.
	Paths []string `json:"paths,omitempty"`
}

// Image is a picture as the user or a tool gave it. Wires scale it to what their provider takes.
type Image struct {
	MediaType string `json:"mediaType"`
	Data      []byte `json:"data"`
}

// Role says who a Message is from.
type Role string

// The roles.
const (
	RoleUser      Role = "user"
	RoleNotice    Role = "notice" // Lintel's own words to the model; wires send them as the user's
	RoleAssistant Role = "assistant"
	RoleTool      Role = "tool"
)

// Native is what a provider needs back as it came, such as signed reasoning. Only a wire reads it,
// and it goes to no other model.
type Native struct {
	Model string          `json:"model"`
	Data  json.RawMessage `json:"data"`
}

// ToolCall is the model's request to run a tool.
type ToolCall struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is the model's text, which should be a JSON object but may be anything.
	Arguments string `json:"arguments"`
	// Cut says that the reply ended inside the arguments. Such a call is never run.
	Cut bool `json:"cut,omitempty"`
}

// ToolSpec is what the model is told of a tool.
type ToolSpec struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
	// Grammar, in Lark, offers the tool as free text on wires that allow it. Its calls still arrive
	// with Arguments of the form {"input": text}.
	Grammar string `json:"grammar,omitempty"`
}
