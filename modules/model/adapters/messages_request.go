package adapters

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
	"github.com/lintel/lintel/modules/model/domain"
)

const (
	leastBudget = 1024
	// usualOutput is max_tokens, which this wire must state, unless the model allows less.
	usualOutput   = 64_000
	unknownOutput = 16_000
)

// messages is Anthropic's Messages wire. Its items are content blocks, which join groups by role.
type messages struct{ *choice }

// messagesNative is this wire's protocol.Native: the reply's blocks in order. A call's block lacks
// what the message's Calls hold. Thinking holds only after the request whose checksum is Prefix.
type messagesNative struct {
	Blocks []domain.Fields `json:"blocks"`
	Prefix uint32          `json:"prefix"`
}

func (messages) path() string { return "/messages" }

func (w messages) holdsTo(req model.Request) bool {
	return w.family == domain.Claude && w.search == "" && domain.Strict(req.OutputSchema) // citations rule it out
}

func (w messages) fields(req model.Request, quirks domain.Quirk) object {
	limit := min(cmp.Or(w.traits.MaxOutput, min(unknownOutput, w.traits.ContextWindow/4)), usualOutput)
	if req.MaxOutput > 0 {
		limit = min(req.MaxOutput, cmp.Or(w.traits.MaxOutput, req.MaxOutput))
	}
	fields, output := object{"model": w.id, "stream": true, "max_tokens": limit}, object{}
	switch wanted := w.wanted(req); {
	case w.family == domain.Claude && len(w.traits.Efforts) > 0:
		fields["thinking"] = object{"type": "adaptive", "display": "summarized"}
		if wanted != "" {
			output["effort"] = w.effort(req)
		}
	case w.thinksNot(req):
		fields["thinking"] = object{"type": "disabled"}
	case wanted != "" && limit >= 2*leastBudget:
		budget := leastBudget << max(0, slices.Index(domain.Efforts, wanted)-1)
		fields["thinking"] = object{"type": "enabled", "budget_tokens": min(budget, limit/2)}
	}
	if len(req.OutputSchema) > 0 {
		output["format"] = object{"type": "json_schema", "schema": req.OutputSchema}
	}
	if len(output) > 0 {
		fields["output_config"] = output
	}
	// A change of tool_choice voids the cached messages, so it is the second resort.
	if req.NoCalls && len(req.Tools) > 0 && quirks&domain.CallsAnyway != 0 {
		fields["tool_choice"] = object{"type": "none"}
	}
	return fields
}

func (w messages) head(system string, specs []protocol.ToolSpec) (object, []any) {
	var tools []object
	for _, spec := range specs {
		tools = append(tools, object{"name": spec.Name, "description": spec.Description, "input_schema": spec.Schema})
	}
	if w.search != "" {
		tools = append(tools, object{"type": "web_search_20250305", "name": "web_search"})
	}
	fields := object{}
	if system != "" {
		fields["system"] = []object{{"type": "text", "text": system, "cache_control": object{"type": "ephemeral"}}}
	}
	if len(tools) > 0 {
		fields["tools"] = tools
	}
	return fields, nil
}

func (messages) items(m protocol.Message, before []entry) (now, later []any) {
	switch m.Role {
	case protocol.RoleAssistant:
		return assistantBlocks(m, sumOf(before)), nil
	case protocol.RoleTool:
		result := object{"type": "tool_result", "tool_use_id": domain.FitName(m.CallID, maxCallID), "content": m.Text}
		if len(m.Images) > 0 {
			result["content"] = userBlocks(m)
		}
		if m.Failed {
			result["is_error"] = true
		}
		return []any{result}, nil
	default:
		return userBlocks(m), nil
	}
}

func userBlocks(m protocol.Message) (blocks []any) {
	for _, image := range m.Images {
		source := object{"type": "base64", "media_type": image.MediaType, "data": base64.StdEncoding.EncodeToString(image.Data)}
		blocks = append(blocks, object{"type": "image", "source": source})
	}
	return append(blocks, object{"type": "text", "text": m.Text})
}

func assistantBlocks(m protocol.Message, prefix uint32) (blocks []any) {
	native, calls := nativeOf[messagesNative](m), m.Calls
	use := func(block domain.Fields) {
		block["id"], block["name"] = quoted(domain.FitName(calls[0].ID, maxCallID)), quoted(calls[0].Name)
		block["type"], block["input"] = quoted("tool_use"), json.RawMessage(argumentsOf(calls[0]))
		blocks, calls = append(blocks, block), calls[1:]
	}
	for _, block := range native.Blocks {
		if textOf(block, "type") == "tool_use" {
			if len(calls) > 0 {
				use(block)
			}
		} else if !isThinking(block) || native.Prefix == prefix {
			blocks = append(blocks, block)
		}
	}
	if len(blocks) == 0 && m.Text != "" {
		blocks = append(blocks, object{"type": "text", "text": m.Text})
	}
	for len(calls) > 0 {
		use(domain.Fields{})
	}
	return blocks
}

func isThinking(block domain.Fields) bool {
	kind := textOf(block, "type")
	return kind == "thinking" || kind == "redacted_thinking"
}

// join marks the ends of the user's last two turns for the cache. The earlier is where the last
// request ended, which a mark at the end alone would miss if more than 20 blocks have come since.
func (messages) join(body net.Buffers, entries []entry, _ domain.Quirk) net.Buffers {
	entries = entries[1:]
	models := func(i int) bool { return entries[i].message.Role == protocol.RoleAssistant }
	ends := func(i int) bool { return i == len(entries)-1 || models(i) != models(i+1) }
	marked := len(entries)
	for marks := 0; marked > 0 && marks < 2; {
		if marked--; !models(marked) && ends(marked) {
			marks++
		}
	}
	user, assistant, end := []byte(`,{"role":"user","content":[`), []byte(`,{"role":"assistant","content":[`), []byte("]}")
	body = append(slices.Grow(body, 2*len(entries)), []byte(`,"messages":[`))
	first := len(body)
	for i, e := range entries {
		switch {
		case i > 0 && !ends(i-1):
			body = append(body, e.now)
		case models(i):
			body = append(body, assistant, e.now[1:])
		default:
			body = append(body, user, e.now[1:])
		}
		if !ends(i) {
			continue
		}
		if last := len(body) - 1; i >= marked && !models(i) {
			body[last] = body[last][:len(body[last])-1]
			body = append(body, []byte(`,"cache_control":{"type":"ephemeral"}}`))
		}
		body = append(body, end)
	}
	return closeList(body, first)
}
