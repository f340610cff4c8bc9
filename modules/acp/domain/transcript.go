package domain

import (
	"fmt"
	"strings"

	wire "github.com/coder/acp-go-sdk"

	"github.com/lintel/lintel/contracts/protocol"
)

// liveOutput is how much of a running command's output is shown. Each update repeats all of it.
const liveOutput = 4096

// Transcript turns one thread's events into an editor's updates.
type Transcript struct {
	cwd string
	// open holds the items of which the editor has seen the start, with the end of a command's output.
	open map[string]string
	// speaking is the item whose text the editor got last, if nothing has come since.
	speaking string
}

// NewTranscript starts a transcript for a thread that works in cwd.
func NewTranscript(cwd string) *Transcript { return &Transcript{cwd: cwd, open: map[string]string{}} }

// Replay shows a stored turn.
func (t *Transcript) Replay(turn protocol.Turn) (updates []wire.SessionUpdate) {
	for _, item := range turn.Items {
		if message, ok := item.Body.(protocol.UserMessage); ok {
			for _, input := range message.Content {
				updates = append(updates, wire.UpdateUserMessage(said(input)))
			}
			t.speaking = ""
		}
		updates = append(updates, t.completed(item)...)
	}
	return updates
}

// Show gives what the editor is told of an event, which may be nothing.
func (t *Transcript) Show(event protocol.EventBody) []wire.SessionUpdate {
	switch body := event.(type) {
	case protocol.TurnStarted:
		t.speaking = ""
	case protocol.MessageDelta:
		t.open[body.ItemID] = ""
		return t.speak(body.ItemID, body.Delta)
	case protocol.ReasoningDelta:
		t.open[body.ItemID] = ""
		return one(wire.UpdateAgentThoughtText(body.Delta))
	case protocol.OutputDelta:
		if output, ok := t.open[body.ItemID]; ok {
			output += body.Delta
			t.open[body.ItemID] = strings.ToValidUTF8(output[max(len(output)-liveOutput, 0):], "")
			return one(wire.UpdateToolCall(wire.ToolCallId(body.ItemID), wire.WithUpdateContent([]wire.ToolCallContent{verbatim(t.open[body.ItemID])})))
		}
	case protocol.ItemStarted:
		switch body.Item.Body.(type) {
		case protocol.UserMessage, protocol.AgentMessage, protocol.Reasoning:
		default:
			t.open[body.Item.ID], t.speaking = "", ""
			return one(wire.SessionUpdate{ToolCall: new(call(body.Item, t.cwd, false))})
		}
	case protocol.ItemCompleted:
		return t.completed(body.Item)
	case protocol.PlanUpdated:
		return one(plan(body.Plan))
	case protocol.UsageUpdated:
		return usage(body.TokenUsage)
	case protocol.Retrying:
		return one(wire.UpdateAgentThoughtText(fmt.Sprintf("\n\nThe request failed and will be sent again:\n%s\n\n", fenced(body.Error.Message))))
	case protocol.Warning:
		return t.speak("warning: "+body.Message, "Warning:\n"+fenced(body.Message))
	}
	return nil
}

func (t *Transcript) completed(item protocol.Item) (updates []wire.SessionUpdate) {
	_, seen := t.open[item.ID]
	delete(t.open, item.ID)
	switch body := item.Body.(type) {
	case protocol.UserMessage:
	case protocol.AgentMessage:
		if seen && body.Abandoned {
			return t.speak("abandoned: "+item.ID, "(This reply broke off.)")
		} else if !seen && !body.Abandoned {
			return t.speak(item.ID, body.Text)
		}
	case protocol.Reasoning:
		if !seen && len(body.Content) > 0 {
			return one(wire.UpdateAgentThoughtText(strings.Join(body.Content, "\n\n")))
		}
	default:
		shown := call(item, t.cwd, true)
		if t.speaking = ""; !seen {
			return one(wire.SessionUpdate{ToolCall: &shown})
		}
		// An empty list takes away what a question or the live output had put there.
		return one(wire.UpdateToolCall(shown.ToolCallId, wire.WithUpdateStatus(shown.Status), wire.WithUpdateContent(append([]wire.ToolCallContent{}, shown.Content...))))
	}
	return nil
}

// speak keeps two messages apart, which an editor would otherwise run together.
func (t *Transcript) speak(item, text string) []wire.SessionUpdate {
	if t.speaking != "" && t.speaking != item {
		text = "\n\n" + text
	}
	t.speaking = item
	return one(wire.UpdateAgentMessageText(text))
}

func one(update wire.SessionUpdate) []wire.SessionUpdate { return []wire.SessionUpdate{update} }

func plan(steps []protocol.PlanStep) wire.SessionUpdate {
	entries := make([]wire.PlanEntry, len(steps))
	for i, step := range steps {
		entries[i] = wire.PlanEntry{Content: step.Step, Priority: wire.PlanEntryPriorityMedium, Status: wire.PlanEntryStatus(step.Status)}
		if step.Status == "inProgress" {
			entries[i].Status = wire.PlanEntryStatusInProgress
		}
	}
	return wire.UpdatePlan(entries...)
}

func usage(used protocol.TokenUsage) []wire.SessionUpdate {
	if used.ModelContextWindow == 0 {
		return nil
	}
	update := wire.SessionUsageUpdate{Used: int64(used.ContextTokens), Size: int64(used.ModelContextWindow)}
	if used.Total.Cost > 0 {
		update.Cost = &wire.Cost{Amount: used.Total.Cost, Currency: "USD"}
	}
	return one(wire.SessionUpdate{UsageUpdate: &update})
}
