package domain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"

	"github.com/lintel/lintel/contracts/protocol"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

type object = map[string]any

// ChatEvents returns the events of the reply to the server's nth request. Its calls get the ids
// call_N_1, call_N_2 and so on.
func ChatEvents(n int, req Accepted, reply scripted.Reply) []string {
	var events []string
	emit := func(chunk object) {
		chunk["id"], chunk["object"], chunk["model"] = fmt.Sprint("chatcmpl-", n), "chat.completion.chunk", req.Model
		data, _ := json.Marshal(chunk) // only strings and numbers
		events = append(events, "data: "+string(data)+"\n\n")
	}
	delta := func(delta object, finish any) {
		emit(object{"choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}}})
	}

	delta(object{"role": "assistant", "content": ""}, nil)
	for piece := range pieces(reply.Reasoning, 0) {
		delta(object{"reasoning_content": piece}, nil)
	}
	for piece := range pieces(reply.Text, reply.Deltas) {
		delta(object{"content": piece}, nil)
	}
	finish, size := "stop", len(reply.Reasoning)+len(reply.Text)
	for i, call := range reply.Calls {
		finish, size = "tool_calls", size+len(call.Arguments)
		delta(object{"tool_calls": []object{{
			"index": i, "id": fmt.Sprintf("call_%d_%d", n, i+1), "type": "function",
			"function": object{"name": call.Name, "arguments": ""},
		}}}, nil)
		for piece := range pieces(string(call.Arguments), 0) {
			delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": piece}}}}, nil)
		}
	}
	if reply.Break != "" {
		return events
	}
	delta(object{}, cmp.Or(reply.Finish, finish))
	if req.WantUsage {
		usage := cmp.Or(reply.Usage, &protocol.Usage{InputTokens: (req.Size + 3) / 4, OutputTokens: (size + 3) / 4})
		emit(object{"choices": []object{}, "usage": object{
			"prompt_tokens":             usage.InputTokens,
			"completion_tokens":         usage.OutputTokens,
			"total_tokens":              usage.InputTokens + usage.OutputTokens,
			"prompt_tokens_details":     object{"cached_tokens": usage.CachedInputTokens, "cache_write_tokens": usage.CacheWriteInputTokens},
			"completion_tokens_details": object{"reasoning_tokens": usage.ReasoningOutputTokens},
		}})
	}
	return append(events, "data: [DONE]\n\n")
}

// pieces splits text into n even parts. With n 0, a short text has three and a long one has a part
// for every 64 characters.
func pieces(text string, n int) iter.Seq[string] {
	runes := []rune(text)
	n = min(cmp.Or(n, max(3, len(runes)/64)), len(runes))
	return func(yield func(string) bool) {
		for i := range n {
			if !yield(string(runes[i*len(runes)/n : (i+1)*len(runes)/n])) {
				return
			}
		}
	}
}
