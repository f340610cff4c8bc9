package domain

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Messages is Anthropic's Messages wire. A part is one content block.
var Messages = Wire{acceptMessages, messagesEvents, "prompt is too long: %d tokens > %d maximum"}

const (
	maxMarks = 4
	lookBack = 20
	mark     = `"cache_control":{`
)

func acceptMessages(t Thread, body []byte) (Accepted, error) {
	var req struct {
		Model         string
		Stream        bool
		MaxTokens     int `json:"max_tokens"`
		System, Tools json.RawMessage
		ToolChoice    struct{ Type string } `json:"tool_choice"`
		Thinking      struct {
			Type   string
			Budget int `json:"budget_tokens"`
		}
		Messages []struct {
			Role    string
			Content []json.RawMessage
		}
	}
	if err := json.Unmarshal(body, &req); err != nil {
		return Accepted{}, err
	}
	switch {
	case req.Model == "" || !req.Stream || req.MaxTokens < 1 || len(req.Messages) == 0:
		return Accepted{}, errors.New(`a request needs "model", "max_tokens", "messages" and "stream": true`)
	case req.Thinking.Type == "enabled" && (req.Thinking.Budget < 1024 || req.Thinking.Budget >= req.MaxTokens):
		return Accepted{}, errors.New("budget_tokens must be at least 1024, and less than max_tokens")
	case bytes.Count(body, []byte(mark)) > maxMarks:
		return Accepted{}, fmt.Errorf("there are more than %d cache marks", maxMarks)
	}
	next := Thread{wire: "messages", model: req.Model, system: req.System, tools: req.Tools}
	var roles []string
	for i, message := range req.Messages {
		if message.Role != []string{"user", "assistant"}[i%2] || len(message.Content) == 0 {
			return Accepted{}, fmt.Errorf("message %d is empty, or the roles do not alternate from the user's", i)
		}
		next.raw, roles = append(next.raw, message.Content...), append(roles, slices.Repeat([]string{message.Role}, len(message.Content))...)
	}
	same := func(a, b []byte) bool { return canonical(a, "cache_control") == canonical(b, "cache_control") }
	accepted, err := t.extend(next, body, same, func(before []part, raw json.RawMessage) (part, error) {
		return messagesPart(next, before, roles[len(before)], raw)
	})
	if err != nil {
		return Accepted{}, err
	}
	accepted.NoCalls = req.ToolChoice.Type == "none"
	if accepted.Changed == nil && t.wire == next.wire && t.model == next.model {
		err = checkCacheHit(t.raw, next.raw)
	}
	return accepted, errors.Join(err, checkMessagesTools(req.Tools))
}

// checkCacheHit wants a mark from which the cache can look back to the last request's last one.
func checkCacheHit(last, next []json.RawMessage) error {
	marked := func(block json.RawMessage) bool { return bytes.Contains(block, []byte(mark)) }
	for i, block := range slices.Backward(last) {
		if marked(block) {
			if slices.ContainsFunc(next[i:min(i+lookBack, len(next))], marked) {
				return nil
			}
			break
		}
	}
	return fmt.Errorf("the cache would miss: no mark is within %d blocks after one of the last request", lookBack)
}

func checkMessagesTools(raw json.RawMessage) (err error) {
	var tools []struct {
		Type, Name string
		Schema     object `json:"input_schema"`
	}
	if raw != nil {
		err = json.Unmarshal(raw, &tools)
	}
	seen := map[string]bool{}
	for _, tool := range tools {
		if tool.Type == "" && tool.Schema == nil {
			return fmt.Errorf("tool %q has no input_schema", tool.Name)
		}
		err = errors.Join(err, checkTool(tool.Name, tool.Schema, seen))
	}
	return err
}

func messagesPart(t Thread, before []part, role string, raw json.RawMessage) (part, error) {
	var block struct {
		Type, Text, Thinking, Signature, ID, Name string
		Input                                     object
		CallID                                    string `json:"tool_use_id"`
		Content                                   json.RawMessage
	}
	if err := json.Unmarshal(raw, &block); err != nil {
		return part{}, err
	}
	p := part{role: role, kind: block.Type, text: block.Text, sum: digest(sumOf(t, before), role, canonical(raw, "cache_control"))}
	if last := len(before) - 1; last >= 0 && before[last].kind == "thinking" && role != "assistant" {
		return p, errors.New("comes after a message that ends in thinking")
	}
	switch block.Type {
	case "text":
		if strings.TrimSpace(block.Text) == "" {
			return p, errors.New("is empty")
		}
	case "image":
		p.text = "[image]"
	case "thinking":
		if block.Signature != sign(t, before, block.Thinking) || bytes.Contains(raw, []byte(mark)) {
			return p, errors.New("is thinking that has a cache mark, or whose text or prefix is not what was signed")
		}
	case "tool_use":
		if p.calls = []string{block.ID}; !isName(block.ID) || !isName(block.Name) || block.Input == nil {
			return p, fmt.Errorf("has call %q, whose name or id is not allowed or whose input is not a JSON object", block.ID)
		}
	case "tool_result":
		p.role, p.text, p.answers = "tool", textIn(block.Content), block.CallID
	case "server_tool_use", "web_search_tool_result":
	default:
		return p, fmt.Errorf("has the type %q", block.Type)
	}
	return p, nil
}

// sign binds thinking to all that came before its message.
func sign(t Thread, before []part, thinking string) string {
	for len(before) > 0 && before[len(before)-1].role == "assistant" {
		before = before[:len(before)-1]
	}
	return digest(sumOf(t, before), thinking)
}

func sumOf(t Thread, parts []part) string {
	if len(parts) > 0 {
		return parts[len(parts)-1].sum
	}
	return digest(t.model, string(t.system), string(t.tools))
}

func digest(texts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(texts, "\x00"))))
}
