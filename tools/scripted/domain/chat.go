package domain

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

// Chat is the Chat Completions wire.
var Chat = Wire{acceptChat, chatEvents, "This model's maximum context length is %[2]d tokens. However, your messages resulted in %[1]d tokens."}

// chatTool is a tool's declaration or a call of it.
type chatTool struct {
	ID, Type string
	Function struct {
		Name, Arguments string
		Parameters      object
	}
}

func acceptChat(t Thread, body []byte) (Accepted, error) {
	var req struct {
		Model         string
		Stream        bool
		Tools         json.RawMessage
		ToolChoice    any `json:"tool_choice"`
		Messages      []json.RawMessage
		StreamOptions struct {
			IncludeUsage bool `json:"include_usage"`
		} `json:"stream_options"`
	}
	if err := json.Unmarshal(body, &req); err != nil {
		return Accepted{}, err
	}
	if req.Model == "" || !req.Stream || len(req.Messages) == 0 {
		return Accepted{}, errors.New(`a request needs "model", "messages" and "stream": true`)
	}
	if err := checkChatTools(req.Tools, req.ToolChoice); err != nil {
		return Accepted{}, err
	}
	accepted, err := t.extend(Thread{wire: "chat", model: req.Model, tools: req.Tools, raw: req.Messages}, body, bytes.Equal, chatPart)
	accepted.NoCalls, accepted.wantUsage = req.ToolChoice == "none", req.StreamOptions.IncludeUsage
	return accepted, err
}

func checkChatTools(raw json.RawMessage, choice any) error {
	if raw == nil && choice == nil {
		return nil
	}
	var tools []chatTool
	if err := json.Unmarshal(raw, &tools); err != nil || len(tools) == 0 {
		return errors.New(`"tools" must list at least one tool, or be left out along with "tool_choice"`)
	}
	seen := map[string]bool{}
	for _, tool := range tools {
		if tool.Type != "function" {
			return fmt.Errorf("a tool has the type %q", tool.Type)
		}
		if err := checkTool(tool.Function.Name, tool.Function.Parameters, seen); err != nil {
			return err
		}
	}
	return nil
}

func chatPart(before []part, raw json.RawMessage) (part, error) {
	var m struct {
		Role    string
		Content json.RawMessage
		CallID  string     `json:"tool_call_id"`
		Calls   []chatTool `json:"tool_calls"`
	}
	if err := json.Unmarshal(raw, &m); err != nil {
		return part{}, err
	}
	p := part{role: m.Role, text: textIn(m.Content), answers: m.CallID}
	switch {
	case !slices.Contains([]string{"system", "user", "assistant", "tool"}, m.Role):
		return p, fmt.Errorf("has the role %q", m.Role)
	case m.Role == "system" && len(before) > 0:
		return p, errors.New("is the system's, and only the first may be a system message")
	case p.text == "" && len(m.Calls) == 0:
		return p, errors.New("is empty")
	case m.Role != "user" && bytes.HasPrefix(m.Content, []byte("[")) && strings.Contains(p.text, "[image]"):
		return p, errors.New("has an image, which only the user's may")
	}
	for _, call := range m.Calls {
		if call.Type != "function" || !isName(call.Function.Name) || json.Unmarshal([]byte(call.Function.Arguments), &struct{}{}) != nil {
			return p, fmt.Errorf("has call %q, which is not of a well-named function or whose arguments are not a JSON object", call.ID)
		}
		p.calls = append(p.calls, call.ID)
	}
	return p, nil
}

func chatEvents(n int, req Accepted, reply scripted.Reply) (events []Event) {
	emit := func(chunk object) {
		chunk["id"], chunk["object"], chunk["model"] = fmt.Sprint("chatcmpl-", n), "chat.completion.chunk", req.Model
		events = append(events, Event{Data: encode(chunk)})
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
	finish := "stop"
	for i, call := range reply.Calls {
		finish = "tool_calls"
		delta(object{"tool_calls": []object{{"index": i, "id": callID(n, i), "type": "function", "function": object{"name": call.Name, "arguments": ""}}}}, nil)
		for piece := range pieces(string(call.Arguments), 0) {
			delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": piece}}}}, nil)
		}
	}
	if reply.Break != "" {
		return events
	}
	delta(object{}, cmp.Or(reply.Finish, finish))
	if usage := usageOf(req, reply); req.wantUsage {
		emit(object{"choices": []object{}, "usage": object{
			"prompt_tokens":             usage.InputTokens,
			"completion_tokens":         usage.OutputTokens,
			"total_tokens":              usage.InputTokens + usage.OutputTokens,
			"prompt_tokens_details":     object{"cached_tokens": usage.CachedInputTokens, "cache_write_tokens": usage.CacheWriteInputTokens},
			"completion_tokens_details": object{"reasoning_tokens": usage.ReasoningOutputTokens},
			"cost":                      usage.Cost, // as OpenRouter adds
		}})
	}
	return append(events, Event{Data: "[DONE]"})
}
