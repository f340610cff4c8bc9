package adapters

import (
	"bytes"
	"encoding/json"
	"net"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
	"github.com/lintel/lintel/modules/model/domain"
)

// chat is the Chat Completions wire.
type chat struct{ *choice }

// chatNative is this wire's protocol.Native.
type chatNative struct {
	// ReasoningField is the name under which the message's reasoning came.
	ReasoningField string `json:"reasoningField,omitempty"`
	// Details hold only after the request whose checksum is Prefix.
	Details []domain.Fields          `json:"details,omitempty"`
	Prefix  uint32                   `json:"prefix,omitempty"`
	Calls   map[string]domain.Fields `json:"calls,omitempty"`
}

func (chat) path() string { return "/chat/completions" }

// DeepSeek and GLM take no schema, and a local server that samples by one can no longer call a tool.
func (c chat) holdsTo(req model.Request) bool {
	if c.server != "" || c.family == domain.Gemini {
		return len(req.Tools) == 0 || req.NoCalls
	}
	return c.family != domain.DeepSeek && c.family != domain.GLM
}

func (c chat) fields(req model.Request, _ domain.Quirk) object {
	fields := object{"model": c.id, "stream": true, "stream_options": object{"include_usage": true}}
	router := c.preset.Name == "openrouter"
	switch effort := c.effort(req); {
	case c.thinksNot(req) && !router && (c.family == domain.DeepSeek || c.family == domain.GLM):
		fields["thinking"] = object{"type": "disabled"}
	case effort != "" && router:
		fields["reasoning"] = object{"effort": effort}
	case effort != "":
		fields["reasoning_effort"] = effort
	}
	if req.NoCalls && len(req.Tools) > 0 {
		fields["tool_choice"] = "none"
	}
	if len(req.OutputSchema) > 0 {
		fields["response_format"] = object{"type": "json_schema", "json_schema": openAIFormat(req.OutputSchema)}
	}
	if req.MaxOutput > 0 && c.family == domain.GPT {
		fields["max_completion_tokens"] = req.MaxOutput
	} else if req.MaxOutput > 0 {
		fields["max_tokens"] = req.MaxOutput
	}
	if c.family == domain.GPT && req.ThreadID != "" {
		fields["prompt_cache_key"] = req.ThreadID
	}
	if c.family == domain.Claude && router {
		fields["cache_control"] = object{"type": "ephemeral"} // Claude caches nothing unasked
	}
	return fields
}

func openAIFormat(schema protocol.JSON) object {
	return object{"name": "output", "schema": schema, "strict": domain.Strict(schema)}
}

// head keeps a tool's fields in their usual order, since local templates show them to the model as they come.
func (chat) head(system string, specs []protocol.ToolSpec) (fields object, items []any) {
	type function struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Parameters  json.RawMessage `json:"parameters"`
	}
	type tool struct {
		Type     string   `json:"type"`
		Function function `json:"function"`
	}
	var tools []tool
	for _, spec := range specs {
		tools = append(tools, tool{"function", function{spec.Name, spec.Description, spec.Schema}})
	}
	if len(tools) > 0 {
		fields = object{"tools": tools}
	}
	if system != "" {
		items = []any{object{"role": "system", "content": system}}
	}
	return fields, items
}

func (c chat) items(m protocol.Message, before []entry) (now, later []any) {
	switch m.Role {
	case protocol.RoleAssistant:
		return []any{c.assistant(m, sumOf(before))}, nil
	case protocol.RoleTool:
		if len(m.Images) > 0 {
			later = []any{chatUser(imageOfCall(c.callID(m.CallID)), m.Images)}
		}
		return []any{object{"role": "tool", "tool_call_id": c.callID(m.CallID), "content": m.Text}}, later
	default:
		return []any{chatUser(m.Text, m.Images)}, nil
	}
}

// callID changes an id only for OpenAI: other models need their own back, whatever their form.
func (c chat) callID(id string) string {
	if c.family == domain.GPT {
		return domain.FitName(id, 40)
	}
	return id
}

func chatUser(text string, images []protocol.Image) object {
	if len(images) == 0 {
		return object{"role": "user", "content": text}
	}
	parts := []object{{"type": "text", "text": text}}
	for _, image := range images {
		parts = append(parts, object{"type": "image_url", "image_url": object{"url": dataURL(image)}})
	}
	return object{"role": "user", "content": parts}
}

func (c chat) assistant(m protocol.Message, prefix uint32) object {
	native := nativeOf[chatNative](m)
	message := object{"role": "assistant", "content": m.Text}
	if m.Text == "" {
		message["content"] = nil
	}
	if native.ReasoningField != "" && m.Reasoning != "" {
		message[native.ReasoningField] = m.Reasoning
	} else if c.preset.Name == "deepseek" {
		message["reasoning_content"] = "" // it refuses a call without the field
	}
	if len(native.Details) > 0 && (native.Prefix == prefix || c.family != domain.Claude) {
		message["reasoning_details"] = native.Details
	}
	var calls []object
	for i, call := range m.Calls {
		encoded := object{"id": c.callID(call.ID), "type": "function", "function": object{"name": call.Name, "arguments": argumentsOf(call)}}
		if c.preset.Name == "gemini" && i == 0 { // its documented stand-in, for a call that it did not sign
			encoded["extra_content"] = object{"google": object{"thought_signature": "skip_thought_signature_validator"}}
		}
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

func (chat) join(body net.Buffers, entries []entry, quirks domain.Quirk) net.Buffers {
	body = append(body, []byte(`,"messages":[`))
	first := len(body)
	var waiting net.Buffers
	for _, e := range entries {
		if e.message.Role != protocol.RoleTool {
			body, waiting = append(body, waiting...), nil
		}
		if e.later != nil {
			waiting = append(waiting, e.later)
		}
		const start, end = `,{"content":"`, `","role":"user"}`
		if last := len(body) - 1; quirks&domain.Alternating != 0 && bytes.HasSuffix(body[last], []byte(end)) && bytes.HasSuffix(e.now, []byte(end)) {
			body[last] = body[last][:len(body[last])-len(end)]
			body = append(body, []byte(`\n\n`), e.now[len(start):])
		} else {
			body = append(body, e.now)
		}
	}
	return closeList(append(body, waiting...), first)
}
