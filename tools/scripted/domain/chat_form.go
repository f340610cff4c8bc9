// Package domain is the server's side of each wire: what a request must look like, and the events
// of a reply. It shares no code with Lintel's client, so that a mistake in one shows against the other.
package domain

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Thread is what one thread has sent so far.
type Thread struct {
	model    string
	tools    json.RawMessage
	raw      []json.RawMessage
	messages []chatMessage // raw, decoded
}

type chatRequest struct {
	Model         string            `json:"model"`
	ToolChoice    any               `json:"tool_choice"`
	Stream        bool              `json:"stream"`
	Tools         json.RawMessage   `json:"tools"`
	Messages      []json.RawMessage `json:"messages"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
}

type chatMessage struct {
	Role    string     `json:"role"`
	Content string     `json:"content"`
	CallID  string     `json:"tool_call_id"`
	Calls   []chatTool `json:"tool_calls"`
}

// chatTool is a tool's declaration or a call of it.
type chatTool struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
}

// Accepted is a request in good form.
type Accepted struct {
	Model     string
	Size      int
	WantUsage bool
	// New is as in scripted.Request.
	New     []string
	NoCalls bool
	// Changed says how the request changed its thread's prefix, if it did.
	Changed error
	// Thread is the thread once this request is answered.
	Thread Thread
}

// AcceptChat checks a Chat Completions request.
func (t Thread) AcceptChat(body []byte) (Accepted, error) {
	var req chatRequest
	if err := json.Unmarshal(body, &req); err != nil {
		return Accepted{}, err
	}
	switch {
	case !utf8.Valid(body):
		return Accepted{}, errors.New("the body is not UTF-8")
	case req.Model == "" || !req.Stream || len(req.Messages) == 0:
		return Accepted{}, errors.New(`a request needs "model", "messages" and "stream": true`)
	}
	if err := checkTools(req.Tools); err != nil {
		return Accepted{}, err
	}
	changed := t.checkPrefix(req)
	if changed != nil || t.model != req.Model {
		t = Thread{}
	}
	messages := t.messages
	for i, raw := range req.Messages[len(messages):] {
		var message chatMessage
		if err := json.Unmarshal(raw, &message); err != nil {
			return Accepted{}, fmt.Errorf("message %d: %w", len(t.messages)+i, err)
		}
		messages = append(messages, message)
	}
	if err := checkMessages(messages, len(t.messages)); err != nil {
		return Accepted{}, err
	}
	accepted := Accepted{Model: req.Model, Size: len(body), WantUsage: req.StreamOptions.IncludeUsage}
	accepted.NoCalls, accepted.Changed = req.ToolChoice == "none", changed
	accepted.Thread = Thread{req.Model, req.Tools, req.Messages, messages}
	for _, message := range slices.Backward(messages) {
		if message.Role != "user" && message.Role != "tool" {
			break
		}
		accepted.New = append(accepted.New, message.Content)
	}
	slices.Reverse(accepted.New)
	return accepted, nil
}

// checkPrefix compares bytes, as a prompt cache would. A change of model starts afresh.
func (t Thread) checkPrefix(req chatRequest) error {
	if t.model != req.Model {
		return nil
	}
	if !bytes.Equal(t.tools, req.Tools) {
		return errors.New("the prefix changed: the tools differ from the thread's last request")
	}
	for i, old := range t.raw {
		if i == len(req.Messages) {
			return fmt.Errorf("the prefix changed: message %d is gone", i)
		}
		if !bytes.Equal(old, req.Messages[i]) {
			return fmt.Errorf("the prefix changed: message %d was %.300s and is %.300s", i, old, req.Messages[i])
		}
	}
	return nil
}

func checkTools(raw json.RawMessage) error {
	if raw == nil {
		return nil
	}
	var tools []chatTool
	if err := json.Unmarshal(raw, &tools); err != nil || len(tools) == 0 {
		return errors.New(`"tools" must be left out or list at least one tool`)
	}
	seen := map[string]bool{}
	for _, tool := range tools {
		name := tool.Function.Name
		const allowed = "abcdefghijklmnopqrstuvwxyz0123456789_-"
		if tool.Type != "function" || name == "" || len(name) > 64 || strings.Trim(strings.ToLower(name), allowed) != "" || seen[name] {
			return fmt.Errorf("tool %q must be a function with a name of its own, of 1 to 64 letters, digits, _ and -", name)
		}
		seen[name] = true
	}
	return nil
}

// checkMessages does not parse again the arguments in the first checked messages.
func checkMessages(messages []chatMessage, checked int) error {
	var waiting []string
	used := map[string]bool{"": true}
	for i, m := range messages {
		switch {
		case !slices.Contains([]string{"system", "user", "assistant", "tool"}, m.Role):
			return fmt.Errorf("message %d has the role %q", i, m.Role)
		case m.Role == "system" && i > 0:
			return fmt.Errorf("message %d: only the first may be a system message", i)
		case m.Content == "" && len(m.Calls) == 0:
			return fmt.Errorf("message %d is empty", i)
		case m.Role == "tool":
			at := slices.Index(waiting, m.CallID)
			if at < 0 {
				return fmt.Errorf("message %d: no call %q waits for a result", i, m.CallID)
			}
			waiting = slices.Delete(waiting, at, at+1)
		case len(waiting) > 0:
			return fmt.Errorf("message %d: call %q has no result", i, waiting[0])
		}
		for _, call := range m.Calls {
			if m.Role != "assistant" || used[call.ID] || call.Type != "function" || call.Function.Name == "" {
				return fmt.Errorf("message %d: call %q must be the assistant's, of a named function, with an id of its own", i, call.ID)
			}
			if i >= checked && json.Unmarshal([]byte(call.Function.Arguments), &struct{}{}) != nil {
				return fmt.Errorf("message %d: the arguments of call %q are not a JSON object", i, call.ID)
			}
			used[call.ID] = true
			waiting = append(waiting, call.ID)
		}
	}
	if len(waiting) > 0 {
		return fmt.Errorf("call %q has no result", waiting[0])
	}
	if last := messages[len(messages)-1].Role; last != "user" && last != "tool" {
		return fmt.Errorf("the last message is the %s's, so there is nothing to answer", last)
	}
	return nil
}
