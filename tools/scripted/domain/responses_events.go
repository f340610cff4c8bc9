package domain

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

// sealed starts what stands in for encrypted content.
const sealed = "sealed:"

func event(kind string, fields object) Event {
	fields["type"] = kind
	return Event{kind, encode(fields)}
}

func responsesEvents(n int, req Accepted, reply scripted.Reply) []Event {
	response := object{"id": fmt.Sprint("resp_", n), "object": "response", "model": req.Model, "status": "in_progress"}
	events, output := []Event{event("response.created", object{"response": response})}, []object{}
	// add streams an item that starts as begun, and that has the fields of done too at its end.
	add := func(begun, done object, deltaType, text string, deltas int) {
		index, id := len(output), fmt.Sprintf("item_%d_%d", n, len(output))
		begun["id"] = id
		events = append(events, event("response.output_item.added", object{"output_index": index, "item": begun}))
		for piece := range pieces(text, deltas) {
			events = append(events, event(deltaType, object{"item_id": id, "output_index": index, "content_index": 0, "summary_index": 0, "delta": piece}))
		}
		maps.Copy(begun, done)
		events, output = append(events, event("response.output_item.done", object{"output_index": index, "item": begun})), append(output, begun)
	}

	if reply.Reasoning != "" {
		done := object{"summary": []object{{"type": "summary_text", "text": reply.Reasoning}}, "encrypted_content": fmt.Sprint(sealed, n)}
		add(object{"type": "reasoning", "summary": []any{}}, done, "response.reasoning_summary_text.delta", reply.Reasoning, 0)
	}
	if reply.Search != "" {
		add(object{"type": "web_search_call"}, object{"status": "completed", "action": object{"type": "search", "query": reply.Search}}, "", "", 0)
	}
	if reply.Text != "" {
		begun := object{"type": "message", "role": "assistant", "phase": "final_answer", "content": []any{}}
		if len(reply.Calls) > 0 {
			begun["phase"] = "commentary"
		}
		add(begun, object{"content": []object{{"type": "output_text", "text": reply.Text}}}, "response.output_text.delta", reply.Text, reply.Deltas)
	}
	for i, call := range reply.Calls {
		kind, field, text, deltaType := "function_call", "arguments", string(call.Arguments), "response.function_call_arguments.delta"
		var free struct{ Input string }
		if slices.Contains(req.freeTools, call.Name) && json.Unmarshal(call.Arguments, &free) == nil {
			kind, field, text, deltaType = "custom_tool_call", "input", free.Input, "response.custom_tool_call_input.delta"
		}
		add(object{"type": kind, "call_id": callID(n, i), "name": call.Name, field: ""}, object{field: text}, deltaType, text, 0)
	}
	if reply.Break != "" {
		return events
	}
	response["status"], response["output"], response["usage"] = "completed", output, responsesUsage(req, reply)
	if reason := map[string]string{"length": "max_output_tokens", "content_filter": "content_filter"}[reply.Finish]; reason != "" {
		response["status"], response["incomplete_details"] = "incomplete", object{"reason": reason}
	}
	return append(events, event(fmt.Sprint("response.", response["status"]), object{"response": response}))
}

func responsesUsage(req Accepted, reply scripted.Reply) object {
	usage := usageOf(req, reply)
	return object{
		"input_tokens": usage.InputTokens, "output_tokens": usage.OutputTokens, "total_tokens": usage.InputTokens + usage.OutputTokens,
		"input_tokens_details":  object{"cached_tokens": usage.CachedInputTokens, "cache_write_tokens": usage.CacheWriteInputTokens},
		"output_tokens_details": object{"reasoning_tokens": usage.ReasoningOutputTokens},
	}
}

// compactionEvents gives the whole body as one event. Its item holds the reply's text.
func compactionEvents(n int, req Accepted, reply scripted.Reply) []Event {
	item := object{"type": "compaction", "id": fmt.Sprint("cmp_", n), "encrypted_content": sealed + reply.Text}
	return []Event{{Data: encode(object{"object": "response.compaction", "output": []object{item}, "usage": responsesUsage(req, reply)})}}
}
