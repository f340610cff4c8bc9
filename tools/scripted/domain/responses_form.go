package domain

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const responsesOverflow = "Your input of %d tokens exceeds the context window of this model (%d)."

// Responses is OpenAI's Responses wire, and Compaction its /responses/compact.
var (
	Responses  = Wire{(&Socket{}).acceptPost, responsesEvents, responsesOverflow}
	Compaction = Wire{acceptCompaction, compactionEvents, responsesOverflow}
)

type responsesRequest struct {
	Type, Model         string
	Stream              bool
	Store, Generate     *bool
	Instructions, Tools json.RawMessage
	ToolChoice          any    `json:"tool_choice"`
	Previous            string `json:"previous_response_id"`
	Input               []json.RawMessage
}

// Socket is what one WebSocket connection remembers: its last response, with that one's input.
type Socket struct {
	id    string
	items []json.RawMessage
}

// Warm takes a frame that asks for no output, and returns its answer. It gives nil for any other frame.
func (s *Socket) Warm(frame []byte) []Event {
	var req responsesRequest
	if json.Unmarshal(frame, &req) != nil || req.Generate == nil || *req.Generate {
		return nil
	}
	s.id, s.items = "resp_warm", req.Input
	return []Event{event("response.completed", object{"response": object{"id": s.id, "status": "completed", "output": []any{}}})}
}

// Accept is Wire.Accept for a frame.
func (s *Socket) Accept(t Thread, frame []byte) (Accepted, error) {
	return s.accept(t, frame, func(req responsesRequest) bool { return req.Type == "response.create" })
}

// Remember notes the response that the events make up.
func (s *Socket) Remember(req Accepted, events []Event) {
	*s = Socket{}
	var last struct {
		Response struct {
			ID     string
			Output []json.RawMessage
		}
	}
	if len(events) > 0 && json.Unmarshal([]byte(events[len(events)-1].Data), &last) == nil {
		s.id, s.items = last.Response.ID, slices.Concat(req.Thread.raw, last.Response.Output)
	}
}

func (s *Socket) acceptPost(t Thread, body []byte) (Accepted, error) {
	return s.accept(t, body, func(req responsesRequest) bool { return req.Stream })
}

func (s *Socket) accept(t Thread, body []byte, streams func(responsesRequest) bool) (Accepted, error) {
	var req responsesRequest
	if err := json.Unmarshal(body, &req); err != nil {
		return Accepted{}, err
	}
	remembered := 0
	if req.Previous != "" {
		if req.Previous != s.id {
			return Accepted{}, errors.New("previous_response_not_found: only a WebSocket remembers a response, and only its last")
		}
		req.Input = slices.Concat(s.items, req.Input)
		for _, item := range s.items {
			remembered += len(item) + 1
		}
	}
	if req.Model == "" || !streams(req) || len(req.Input) == 0 || req.Store == nil || *req.Store {
		return Accepted{}, errors.New(`a request needs "model", "input", "store": false and a stream`)
	}
	free, err := checkResponsesTools(req.Tools)
	if err != nil {
		return Accepted{}, err
	}
	// An item that the server has remembered may come back with its fields in another order.
	same := func(a, b []byte) bool { return canonical(a) == canonical(b) }
	accepted, err := t.extend(Thread{wire: "responses", model: req.Model, system: req.Instructions, tools: req.Tools, raw: req.Input}, body, same, responsesPart)
	accepted.Size, accepted.NoCalls, accepted.freeTools = accepted.Size+remembered, req.ToolChoice == "none", free
	return accepted, err
}

// acceptCompaction leaves the thread as it is.
func acceptCompaction(t Thread, body []byte) (Accepted, error) {
	var req responsesRequest
	if json.Unmarshal(body, &req) != nil || req.Model == "" || len(req.Input) == 0 || req.Stream || req.Store != nil {
		return Accepted{}, errors.New(`a compaction needs "model" and "input", and takes no "stream" or "store"`)
	}
	input := append(req.Input, json.RawMessage(`{"role":"user","content":"(compact)"}`))
	accepted, err := Thread{}.extend(Thread{model: req.Model, raw: input}, body, nil, responsesPart)
	accepted.Thread, accepted.NoCalls = t, true
	return accepted, err
}

// checkResponsesTools returns the names of those that take free text.
func checkResponsesTools(raw json.RawMessage) (free []string, err error) {
	var tools []struct {
		Type, Name string
		Parameters object
	}
	if raw != nil {
		err = json.Unmarshal(raw, &tools)
	}
	seen := map[string]bool{}
	for _, tool := range tools {
		if tool.Type == "custom" {
			free = append(free, tool.Name)
		}
		if tool.Type == "custom" || tool.Type == "function" {
			err = errors.Join(err, checkTool(tool.Name, tool.Parameters, seen))
		}
	}
	return free, err
}

func responsesPart(before []part, raw json.RawMessage) (part, error) {
	var item struct {
		Type, Role, Name string
		CallID           string `json:"call_id"`
		Encrypted        string `json:"encrypted_content"`
		Content, Output  json.RawMessage
	}
	if err := json.Unmarshal(raw, &item); err != nil {
		return part{}, err
	}
	p := part{role: "assistant", kind: cmp.Or(item.Type, "message")}
	switch p.kind {
	case "message":
		if p.role, p.text = strings.Replace(item.Role, "developer", "system", 1), textIn(item.Content); p.text == "" {
			return p, errors.New("is empty")
		}
		if !slices.Contains([]string{"system", "user", "assistant"}, p.role) {
			return p, fmt.Errorf("has the role %q", item.Role)
		}
	case "function_call", "custom_tool_call":
		if p.calls = []string{item.CallID}; !isName(item.Name) || len(item.CallID) > 64 {
			return p, fmt.Errorf("has call %q, whose name or id is not allowed", item.CallID)
		}
	case "function_call_output", "custom_tool_call_output":
		p.role, p.text, p.answers = "tool", textIn(item.Output), item.CallID
		for _, call := range slices.Backward(before) {
			if slices.Contains(call.calls, item.CallID) {
				if call.kind+"_output" != p.kind {
					return p, fmt.Errorf("is a %s, but answers a %s", p.kind, call.kind)
				}
				break
			}
		}
	case "reasoning":
		if !strings.HasPrefix(item.Encrypted, sealed) {
			return p, errors.New("is reasoning without its encrypted content, and nothing is stored")
		}
	case "compaction":
		p.role, p.text = "user", strings.TrimPrefix(item.Encrypted, sealed)
	case "web_search_call":
	default:
		p.role = "system" // the API has many more kinds, which no rule here concerns
	}
	if len(before) > 0 && before[len(before)-1].kind == "reasoning" && p.role != "assistant" {
		return p, errors.New("comes after reasoning that lacks the item that followed it")
	}
	return p, nil
}
