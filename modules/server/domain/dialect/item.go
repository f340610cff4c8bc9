package dialect

import (
	"cmp"
	"maps"

	"github.com/lintel/lintel/contracts/protocol"
)

// item gives nil for a kind that Codex does not have.
func item(item protocol.Item) (o object) {
	switch body := item.Body.(type) {
	case protocol.UserMessage:
		o = object{"type": "userMessage", "content": each(body.Content, input)}
	case protocol.AgentMessage:
		o = object{"type": "agentMessage", "text": body.Text}
	case protocol.Reasoning:
		o = object{"type": "reasoning", "content": append([]string{}, body.Content...), "summary": []string{}}
	case protocol.CommandExecution:
		o = present(object{
			"type": "commandExecution", "command": body.Command, "cwd": body.Cwd, "status": body.Status, "commandActions": actions(body.Command),
			"aggregatedOutput": cmp.Or(body.AggregatedOutput, body.Reason), "exitCode": body.ExitCode, "durationMs": body.DurationMs,
		}, "aggregatedOutput", "durationMs")
	case protocol.FileChange:
		o = object{"type": "fileChange", "changes": append([]protocol.FileUpdate{}, body.Changes...), "status": body.Status}
	case protocol.ToolUse:
		o = object{"type": "dynamicToolCall", "tool": body.Tool, "arguments": body.Arguments, "status": undeclined(body.Status)}
		if body.Status != protocol.InProgress {
			o["success"] = body.Status == protocol.Completed
		}
	case protocol.McpToolCall:
		o = present(object{
			"type": "mcpToolCall", "server": body.Server, "tool": body.Tool, "arguments": body.Arguments, "status": undeclined(body.Status),
			"result": body.Result, "error": body.Error, "durationMs": body.DurationMs,
		}, "durationMs")
	case protocol.SubagentCall:
		states := map[string]protocol.SubagentState{}
		maps.Copy(states, body.AgentsStates)
		o = present(object{
			"type": "collabAgentToolCall", "tool": body.Tool, "status": undeclined(body.Status), "prompt": body.Prompt,
			"senderThreadId": body.SenderThreadID, "receiverThreadIds": append([]string{}, body.ReceiverThreadIDs...), "agentsStates": states,
		}, "prompt")
	case protocol.ReviewBegun:
		o = object{"type": "enteredReviewMode", "review": body.Subject}
	case protocol.Review:
		o = object{"type": "exitedReviewMode", "review": body.Text}
	case protocol.WebSearch:
		o = object{"type": "webSearch", "query": body.Query}
	case protocol.ContextCompaction:
		o = object{"type": "contextCompaction"}
	default:
		return nil
	}
	o["id"] = item.ID
	return o
}

// undeclined is for the items that Codex cannot call declined.
func undeclined(status protocol.Status) protocol.Status {
	if status == protocol.Declined {
		return protocol.Failed
	}
	return status
}

func actions(command string) []object { return []object{{"type": "unknown", "command": command}} }

func input(input protocol.Input) object {
	switch input.Type {
	case protocol.InputLocalImage:
		return object{"type": input.Type, "path": input.Path}
	case protocol.InputImage:
		return object{"type": input.Type, "url": input.URL}
	default:
		return object{"type": protocol.InputText, "text": input.Text}
	}
}
