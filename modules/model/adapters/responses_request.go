package adapters

import (
	"encoding/json"
	"net"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
	"github.com/lintel/lintel/modules/model/domain"
)

const maxCallID = 64

// responses is OpenAI's Responses wire.
type responses struct {
	*choice
	freeTools map[string]bool // offered as free text, by name
	freeCalls map[string]bool // sent as free text, by id: a result must be of its call's kind
}

// responsesNative is this wire's protocol.Native: the output items in order. A call's item lacks
// what the message's Calls hold.
type responsesNative struct {
	Items []domain.Fields `json:"items"`
}

func (*responses) path() string { return "/responses" }

func (r *responses) holdsTo(model.Request) bool { return r.server == "" }

func (r *responses) fields(req model.Request, quirks domain.Quirk) object {
	fields := object{"model": r.id, "stream": true, "store": false}
	if req.ThreadID != "" {
		fields["prompt_cache_key"] = req.ThreadID
	}
	reasoning := object{}
	if effort := r.effort(req); effort != "" {
		reasoning["effort"] = effort
	}
	if len(r.traits.Efforts) > 0 && quirks&domain.NoSummaries == 0 {
		reasoning["summary"] = "auto"
	}
	if len(reasoning) > 0 {
		fields["reasoning"] = reasoning
	}
	if r.traits.Efforts == nil || len(r.traits.Efforts) > 0 {
		fields["include"] = []string{"reasoning.encrypted_content"}
	}
	if req.NoCalls && (len(req.Tools) > 0 || r.search != "") {
		fields["tool_choice"] = "none"
	}
	if len(req.OutputSchema) > 0 {
		format := openAIFormat(req.OutputSchema)
		format["type"] = "json_schema"
		fields["text"] = object{"format": format}
	}
	if req.MaxOutput > 0 {
		fields["max_output_tokens"] = max(req.MaxOutput, 16) // the least that it takes
	}
	return fields
}

func (r *responses) head(system string, specs []protocol.ToolSpec) (object, []any) {
	r.freeTools, r.freeCalls = map[string]bool{}, map[string]bool{}
	var tools []object
	for _, spec := range specs {
		tool := object{"name": spec.Name, "description": spec.Description}
		if spec.Grammar != "" && isSet(r.traits.Patches) {
			r.freeTools[spec.Name] = true
			tool["type"], tool["format"] = "custom", object{"type": "grammar", "syntax": "lark", "definition": spec.Grammar}
		} else {
			// Left out, strict would be true, and would make every optional argument required.
			tool["type"], tool["parameters"], tool["strict"] = "function", spec.Schema, false
		}
		tools = append(tools, tool)
	}
	if r.search != "" {
		tools = append(tools, object{"type": "web_search", "external_web_access": r.search == "live"})
	}
	fields := object{}
	if system != "" {
		fields["instructions"] = system
	}
	if len(tools) > 0 {
		fields["tools"] = tools
	}
	return fields, nil
}

func (r *responses) items(m protocol.Message, _ []entry) (now, later []any) {
	native, calls := nativeOf[responsesNative](m), m.Calls
	for _, item := range native.Items {
		if !isCall(item) {
			now = append(now, item)
		} else if len(calls) > 0 {
			now, calls = append(now, r.call(calls[0], item)), calls[1:]
		}
	}
	switch {
	case len(now) > 0: // the model's own reply, or its own compaction
	case m.Role == protocol.RoleTool:
		item := object{"type": "function_call_output", "call_id": domain.FitName(m.CallID, maxCallID), "output": m.Text}
		if r.freeCalls[m.CallID] {
			item["type"] = "custom_tool_call_output"
		}
		if len(m.Images) > 0 {
			item["output"] = responsesContent(m)
		}
		now = append(now, item)
	case m.Role != protocol.RoleAssistant:
		now = append(now, object{"type": "message", "role": "user", "content": responsesContent(m)})
	case m.Text != "":
		now = append(now, saidItem(m.Text))
	}
	for _, call := range calls {
		now = append(now, r.call(call, domain.Fields{}))
	}
	return now, nil
}

func isCall(item domain.Fields) bool {
	kind := textOf(item, "type")
	return kind == "function_call" || kind == "custom_tool_call"
}

func saidItem(text string) domain.Fields {
	content, _ := marshal([]object{{"type": "output_text", "text": text}}) // only strings
	return domain.Fields{"type": quoted("message"), "role": quoted("assistant"), "content": content}
}

func responsesContent(m protocol.Message) []object {
	parts := []object{{"type": "input_text", "text": m.Text}}
	for _, image := range m.Images {
		parts = append(parts, object{"type": "input_image", "image_url": dataURL(image), "detail": "auto"})
	}
	return parts
}

// call fills in the item of a call. Another model's call has an empty one.
func (r *responses) call(call protocol.ToolCall, item domain.Fields) domain.Fields {
	arguments := argumentsOf(call)
	free := textOf(item, "type") == "custom_tool_call" || len(item) == 0 && r.freeTools[call.Name]
	r.freeCalls[call.ID] = free
	item["call_id"], item["name"] = quoted(domain.FitName(call.ID, maxCallID)), quoted(call.Name)
	if free {
		var fields domain.Fields
		_ = json.Unmarshal([]byte(arguments), &fields) // it is an object
		item["type"], item["input"] = quoted("custom_tool_call"), quoted(textOf(fields, "input"))
	} else {
		item["type"], item["arguments"] = quoted("function_call"), quoted(arguments)
	}
	return item
}

func (*responses) join(body net.Buffers, entries []entry, _ domain.Quirk) net.Buffers {
	body = append(body, []byte(`,"input":[`))
	first := len(body)
	for _, e := range entries {
		body = append(body, e.now)
	}
	return closeList(body, first)
}
