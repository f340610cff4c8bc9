package domain

import (
	"cmp"
	"fmt"

	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

func messagesEvents(n int, req Accepted, reply scripted.Reply) []Event {
	usage := usageOf(req, reply)
	events := []Event{event("message_start", object{"message": object{
		"id": fmt.Sprint("msg_", n), "type": "message", "role": "assistant", "model": req.Model, "content": []any{},
		"usage": object{
			"input_tokens":            usage.InputTokens - usage.CachedInputTokens - usage.CacheWriteInputTokens,
			"cache_read_input_tokens": usage.CachedInputTokens, "cache_creation_input_tokens": usage.CacheWriteInputTokens, "output_tokens": 0,
		},
	}}), event("ping", object{})}
	index := 0
	// add streams a block, with text in the named field of its deltas.
	add := func(block object, deltaType, field, text string, deltas int) {
		events = append(events, event("content_block_start", object{"index": index, "content_block": block}))
		for piece := range pieces(text, deltas) {
			events = append(events, event("content_block_delta", object{"index": index, "delta": object{"type": deltaType, field: piece}}))
		}
		if block["type"] == "thinking" {
			signature := object{"type": "signature_delta", "signature": sign(req.Thread, req.Thread.parts, text)}
			events = append(events, event("content_block_delta", object{"index": index, "delta": signature}))
		}
		events = append(events, event("content_block_stop", object{"index": index}))
		index++
	}

	if reply.Reasoning != "" {
		add(object{"type": "thinking", "thinking": "", "signature": ""}, "thinking_delta", "thinking", reply.Reasoning, 0)
	}
	if id := fmt.Sprint("srvtoolu_", n); reply.Search != "" {
		add(object{"type": "server_tool_use", "id": id, "name": "web_search", "input": object{}}, "input_json_delta", "partial_json", encode(object{"query": reply.Search}), 0)
		add(object{"type": "web_search_tool_result", "tool_use_id": id, "content": []any{}}, "", "", "", 0)
	}
	if reply.Text != "" {
		add(object{"type": "text", "text": ""}, "text_delta", "text", reply.Text, reply.Deltas)
	}
	stop := "end_turn"
	for i, call := range reply.Calls {
		stop = "tool_use"
		add(object{"type": "tool_use", "id": callID(n, i), "name": call.Name, "input": object{}}, "input_json_delta", "partial_json", string(call.Arguments), 0)
	}
	if reply.Break != "" {
		return events
	}
	stop = cmp.Or(map[string]string{"length": "max_tokens", "content_filter": "refusal"}[reply.Finish], reply.Finish, stop)
	final := object{"output_tokens": usage.OutputTokens, "output_tokens_details": object{"thinking_tokens": usage.ReasoningOutputTokens}}
	return append(events, event("message_delta", object{"delta": object{"stop_reason": stop}, "usage": final}), event("message_stop", object{}))
}
