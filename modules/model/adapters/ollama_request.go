package adapters

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
	"github.com/lintel/lintel/modules/model/domain"
)

// ollama is Ollama's own wire, which lies beside /v1 and lists tools and messages as Chat does. Only
// here can it be told to refuse a prompt that is too long: on its other wires it drops the oldest
// messages, the user's request first, and reports nothing.
type ollama struct{ chat }

func (ollama) path() string { return "/api/chat" }

func (o ollama) fields(req model.Request, quirks domain.Quirk) object {
	options := object{}
	if window := o.stated(o.id).ContextWindow; window > 0 {
		options["num_ctx"] = window
	}
	maps.Copy(options, o.ExtraBody) // sampling settings count only here
	if req.MaxOutput > 0 {
		options["num_predict"] = req.MaxOutput
	}
	fields := object{"model": o.id, "stream": true, "truncate": false, "shift": false, "options": options}
	if effort := o.effort(req); effort == "none" || effort != "" && quirks&domain.NoEfforts != 0 {
		fields["think"] = effort != "none"
	} else if effort != "" {
		fields["think"] = effort
	}
	if len(req.OutputSchema) > 0 {
		fields["format"] = req.OutputSchema
	}
	return fields
}

func (ollama) items(m protocol.Message, before []entry) (now, later []any) {
	switch m.Role {
	case protocol.RoleAssistant:
		return []any{ollamaAssistant(m)}, nil
	case protocol.RoleTool:
		if len(m.Images) > 0 {
			later = []any{ollamaUser(imageOfCall(m.CallID), m.Images)}
		}
		return []any{object{"role": "tool", "tool_call_id": m.CallID, "tool_name": calledTool(m.CallID, before), "content": m.Text}}, later
	default:
		return []any{ollamaUser(m.Text, m.Images)}, nil
	}
}

// calledTool is what many models' templates show in place of the call's id.
func calledTool(id string, before []entry) string {
	for _, e := range slices.Backward(before) {
		for _, call := range e.message.Calls {
			if call.ID == id {
				return domain.FitName(call.Name, maxToolName)
			}
		}
	}
	return ""
}

func ollamaUser(text string, images []protocol.Image) object {
	message := object{"role": "user", "content": text}
	var data [][]byte
	for _, image := range images {
		data = append(data, image.Data)
	}
	if data != nil {
		message["images"] = data
	}
	return message
}

func ollamaAssistant(m protocol.Message) object {
	message := object{"role": "assistant", "content": m.Text}
	if m.Native != nil && m.Reasoning != "" {
		message["thinking"] = m.Reasoning
	}
	var calls []object
	for _, call := range m.Calls {
		calls = append(calls, object{"id": call.ID, "function": object{"name": call.Name, "arguments": json.RawMessage(argumentsOf(call))}})
	}
	if calls != nil {
		message["tool_calls"] = calls
	}
	return message
}
