package adapters

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
	"github.com/lintel/lintel/modules/model/domain"
)

// chat is the Chat Completions wire.
type chat struct {
	name    string // provider/model
	fixed   []byte // an object with the fields that never change
	history encodedHistory
}

// chatNative is this wire's protocol.Native.
type chatNative struct {
	// ReasoningField is the name under which the message's reasoning came.
	ReasoningField string                   `json:"reasoningField,omitempty"`
	Details        []domain.Fields          `json:"details,omitempty"`
	Calls          map[string]domain.Fields `json:"calls,omitempty"`
}

type object = map[string]any

func newChat(c choice) (wire, error) {
	fields := object{"model": c.id, "stream": true, "stream_options": object{"include_usage": true}}
	fixed, err := withExtraBody(fields, c, "model", "messages", "tools", "stream", "n")
	return &chat{name: c.Name, fixed: fixed}, err
}

func (*chat) path() string { return "/chat/completions" }

func (*chat) authorize(header http.Header, key string) { header.Set("Authorization", "Bearer "+key) }

// encode joins the parts by hand, since encoding/json would scan every encoded message again.
func (c *chat) encode(req model.Request) ([]byte, error) {
	messages, err := c.history.update(req.History, c.message)
	if err != nil {
		return nil, err
	}
	if req.System != "" {
		system, err := marshal(object{"role": "system", "content": req.System})
		if err != nil {
			return nil, err
		}
		messages = append([][]byte{system}, messages...)
	}
	parts := [][]byte{bytes.TrimSuffix(c.fixed, []byte("}"))}
	if len(req.Tools) > 0 {
		tools, err := marshal(chatTools(req.Tools))
		if err != nil {
			return nil, err
		}
		parts = append(parts, []byte(`,"tools":`), tools)
	}
	parts = append(parts, []byte(`,"messages":[`))
	comma := []byte(",")
	for i, message := range messages {
		if i > 0 {
			parts = append(parts, comma)
		}
		parts = append(parts, message)
	}
	return bytes.Join(append(parts, []byte("]}")), nil), nil
}

// chatTools keeps the fields in their usual order, since local templates show them to the model as they come.
func chatTools(specs []protocol.ToolSpec) any {
	type function struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Parameters  json.RawMessage `json:"parameters,omitempty"`
	}
	type tool struct {
		Type     string   `json:"type"`
		Function function `json:"function"`
	}
	tools := make([]tool, len(specs))
	for i, spec := range specs {
		tools[i] = tool{"function", function{spec.Name, spec.Description, spec.Schema}}
	}
	return tools
}

func (c *chat) message(m *protocol.Message) any {
	content := m.Text
	if strings.TrimSpace(content) == "" && len(m.Calls) == 0 {
		content = "(empty)" // several servers refuse a message without content
	}
	switch m.Role {
	case protocol.RoleAssistant:
		return c.assistant(m, content)
	case protocol.RoleTool:
		return object{"role": "tool", "tool_call_id": m.CallID, "content": content}
	default:
		return object{"role": "user", "content": content}
	}
}

func (c *chat) assistant(m *protocol.Message, content string) object {
	var native chatNative
	if m.Native != nil && m.Native.Model == c.name && json.Unmarshal(m.Native.Data, &native) != nil {
		native = chatNative{} // another wire wrote it
	}
	message := object{"role": "assistant", "content": content}
	if content == "" {
		message["content"] = nil
	}
	if native.ReasoningField != "" && m.Reasoning != "" {
		message[native.ReasoningField] = m.Reasoning
	}
	if len(native.Details) > 0 {
		message["reasoning_details"] = native.Details
	}
	var calls []object
	for _, call := range m.Calls {
		// Local servers parse past arguments for their template, and would refuse every later request.
		arguments := strings.TrimSpace(call.Arguments)
		if !strings.HasPrefix(arguments, "{") || !json.Valid([]byte(arguments)) {
			arguments = "{}"
		}
		encoded := object{"id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": arguments}}
		for name, value := range native.Calls[call.ID] {
			encoded[name] = value
		}
		calls = append(calls, encoded)
	}
	if len(calls) > 0 {
		message["tool_calls"] = calls
	}
	return message
}
