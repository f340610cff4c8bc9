package adapters

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
)

type object = map[string]any

// jsonPrinter converts events to the lines of Codex's exec --json.
type jsonPrinter struct {
	out   *json.Encoder
	open  map[string]string // the numbered id of each item that was printed as started
	count int
	usage protocol.Usage
	plan  object // open until the turn ends
}

func newJSONPrinter(w io.Writer) *jsonPrinter {
	out := json.NewEncoder(w)
	out.SetEscapeHTML(false)
	return &jsonPrinter{out: out, open: map[string]string{}}
}

// line keeps "type" first, for those who read or grep the output.
type line struct {
	Type     string `json:"type"`
	ThreadID string `json:"thread_id,omitempty"`
	Item     object `json:"item,omitempty"`
	Usage    object `json:"usage,omitempty"`
	Message  string `json:"message,omitempty"`
	Error    object `json:"error,omitempty"`
}

func (p *jsonPrinter) thread(thread protocol.Thread) error {
	p.usage = thread.TokenUsage.Total
	return p.out.Encode(line{Type: "thread.started", ThreadID: thread.ID})
}

func (p *jsonPrinter) event(body protocol.EventBody) error {
	switch body := body.(type) {
	case protocol.TurnStarted:
		return p.out.Encode(line{Type: "turn.started"})
	case protocol.ItemStarted:
		if item := convert(body.Item.Body); item["status"] != nil {
			p.open[body.Item.ID] = p.number()
			item["id"] = p.open[body.Item.ID]
			return p.out.Encode(line{Type: "item.started", Item: item})
		}
	case protocol.ItemCompleted:
		return p.completed(body.Item.ID, convert(body.Item.Body))
	case protocol.PlanUpdated:
		return p.planned(body.Plan)
	case protocol.Warning:
		return p.completed("", errorItem(body.Message))
	case protocol.Retrying:
		return p.out.Encode(line{Type: "error", Message: retryText(body)})
	case protocol.UsageUpdated:
		p.usage = body.TokenUsage.Total
	case protocol.TurnCompleted:
		return p.end(body.Turn)
	}
	return nil
}

func (p *jsonPrinter) number() string {
	p.count++
	return fmt.Sprintf("item_%d", p.count-1)
}

func (p *jsonPrinter) completed(id string, item object) error {
	if item == nil {
		return nil
	}
	if item["id"] = p.open[id]; item["id"] == "" {
		item["id"] = p.number()
	}
	delete(p.open, id)
	return p.out.Encode(line{Type: "item.completed", Item: item})
}

func (p *jsonPrinter) planned(plan []protocol.PlanStep) error {
	kind, steps := "item.updated", []object{}
	if p.plan == nil {
		kind, p.open["plan"] = "item.started", p.number()
	}
	for _, step := range plan {
		steps = append(steps, object{"text": step.Step, "completed": step.Status == "completed"})
	}
	p.plan = object{"id": p.open["plan"], "type": "todo_list", "items": steps}
	return p.out.Encode(line{Type: kind, Item: p.plan})
}

func (p *jsonPrinter) end(turn protocol.Turn) error {
	if err := p.completed("plan", p.plan); err != nil {
		return err
	}
	p.plan = nil
	if lines := objections(turn.Architecture); lines != nil {
		item := errorItem(strings.Join(lines, "\n"))
		item["architecture"] = turn.Architecture
		if err := p.completed("", item); err != nil {
			return err
		}
	}
	if turn.Status != protocol.TurnDone {
		return p.out.Encode(line{Type: "turn.failed", Error: object{"message": failure(turn)}})
	}
	return p.out.Encode(line{Type: "turn.completed", Usage: object{
		"input_tokens":             p.usage.InputTokens,
		"cached_input_tokens":      p.usage.CachedInputTokens,
		"cache_write_input_tokens": p.usage.CacheWriteInputTokens,
		"output_tokens":            p.usage.OutputTokens,
		"reasoning_output_tokens":  p.usage.ReasoningOutputTokens,
	}})
}

// convert gives nil for an item that the format has no place for.
func convert(body protocol.ItemBody) object {
	switch body := body.(type) {
	case protocol.AgentMessage:
		if !body.Abandoned {
			return object{"type": "agent_message", "text": body.Text}
		}
	case protocol.Reasoning:
		return object{"type": "reasoning", "text": strings.Join(body.Content, "\n")}
	case protocol.WebSearch:
		return object{"type": "web_search", "query": body.Query}
	case protocol.CommandExecution:
		return withOutcome(body.Outcome, object{"type": "command_execution", "command": body.Command, "aggregated_output": body.AggregatedOutput, "exit_code": body.ExitCode})
	case protocol.McpToolCall:
		item := object{"type": "mcp_tool_call", "server": body.Server, "tool": body.Tool, "arguments": body.Arguments, "result": nil, "error": body.Error}
		if body.Result != nil {
			item["result"] = object{"content": body.Result.Content, "structured_content": body.Result.StructuredContent}
		}
		return withOutcome(body.Outcome, item)
	case protocol.SubagentCall:
		return collab(body)
	case protocol.FileChange:
		changes := []object{}
		for _, change := range body.Changes {
			changes = append(changes, object{"path": change.Path, "kind": change.Kind.Type})
		}
		return withOutcome(body.Outcome, object{"type": "file_change", "changes": changes})
	}
	return nil
}

// collab gives nil for the tools that Codex's format has no name for.
func collab(call protocol.SubagentCall) object {
	tool := map[string]string{"spawnAgent": "spawn_agent", "sendMessage": "send_input", "followupTask": "send_input", "wait": "wait", "closeAgent": "close_agent"}[call.Tool]
	if tool == "" {
		return nil
	}
	item := object{"type": "collab_tool_call", "tool": tool, "sender_thread_id": call.SenderThreadID, "receiver_thread_ids": call.ReceiverThreadIDs, "prompt": nil, "agents_states": call.AgentsStates}
	if call.Prompt != "" {
		item["prompt"] = call.Prompt
	}
	return withOutcome(call.Outcome, item)
}

// withOutcome adds Lintel's own members beside the status, which has only Codex's values.
func withOutcome(outcome protocol.Outcome, item object) object {
	switch outcome.Status {
	case protocol.InProgress:
		item["status"] = "in_progress"
	case protocol.Completed:
		item["status"] = "completed"
	default:
		item["status"] = "failed"
	}
	if outcome.Reason != "" {
		item["reason"] = outcome.Reason
	}
	if outcome.Violations != nil {
		item["violations"] = outcome.Violations
	}
	return item
}

func errorItem(message string) object { return object{"type": "error", "message": message} }
