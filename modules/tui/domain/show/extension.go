package show

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// extension gives the lines of the items that extensions bring.
func (l Look) extension(item protocol.ItemBody) []text.Line {
	switch body := item.(type) {
	case protocol.McpToolCall:
		lines := l.action(body.Status, body.Server+"."+body.Tool, body.Subject, "")
		if body.Result != nil {
			for _, content := range body.Result.Content {
				lines = append(lines, l.Output(content.Text)...)
			}
		}
		if body.Error != nil {
			body.Reason = cmp.Or(body.Reason, body.Error.Message)
		}
		return append(lines, l.outcome(body.Outcome)...)
	case protocol.SubagentCall:
		return l.subagentCall(body)
	case protocol.ReviewBegun:
		return l.action(protocol.Completed, "Reviewing", body.Subject, "")
	case protocol.Review:
		return l.markdown(body.Text)
	}
	return l.unknown(item)
}

func (l Look) subagentCall(call protocol.SubagentCall) []text.Line {
	verbs := map[string]string{
		"spawnAgent": "Start agent", "sendMessage": "Tell", "followupTask": "Give more work to", "wait": "Wait for",
		"interruptAgent": "Stop", "resumeAgent": "Resume", "closeAgent": "Close", "listAgents": "List",
	}
	lines := l.action(call.Status, cmp.Or(verbs[call.Tool], call.Tool), cmp.Or(strings.Join(call.Names, ", "), "agents"), "")
	lines = append(lines, l.passage(call.Prompt)...)
	if l.Whole && call.Tool == "wait" {
		for _, id := range slices.Sorted(maps.Keys(call.AgentsStates)) {
			lines = append(lines, l.Output(call.AgentsStates[id].Message)...)
		}
	}
	return append(lines, l.outcome(call.Outcome)...)
}

// AgentState words a subagent's status.
func AgentState(status protocol.SubagentStatus) string {
	words := map[protocol.SubagentStatus]string{protocol.SubagentPending: "waiting", protocol.SubagentCompleted: "done", protocol.SubagentErrored: "failed", protocol.SubagentClosed: "closed"}
	return cmp.Or(words[status], string(status))
}

// AgentEnded says how a subagent's turn ended.
func (l Look) AgentEnded(agent protocol.Subagent) []text.Line {
	status := protocol.Completed
	if agent.Status != protocol.SubagentCompleted {
		status = protocol.Failed
	}
	if json.Valid([]byte(agent.Message)) {
		// An answer in a form is for the program that asked.
		agent.Message = ""
	}
	return append(l.action(status, "Agent", agent.Name, AgentState(agent.Status)), l.passage(agent.Message)...)
}

// Goal says what a thread is working towards, and how that stands.
func (l Look) Goal(goal protocol.Goal) []text.Line {
	state := strings.Replace(string(goal.Status), string(protocol.GoalBudgetLimited), "out of tokens", 1)
	if goal.TokensUsed > 0 {
		state += " · " + Tokens(goal.TokensUsed) + " tokens"
	}
	return slices.Concat(l.Heading("Goal", state), l.Aside(goal.Objective), l.Aside(goal.Reason))
}

// memory never folds a note that was saved: later threads obey it, so the user must have seen all of it.
func (l Look) memory(use protocol.ToolUse) []text.Line {
	var note struct {
		Name, Description, Body string
		Global                  bool
	}
	_ = json.Unmarshal(use.Arguments, &note) // a model's arguments may be anything
	if use.Status != protocol.Completed {
		return append(l.action(use.Status, "Remember", note.Name, ""), l.outcome(use.Outcome)...)
	}
	lines := l.action(use.Status, "Remembered", note.Name, map[bool]string{false: "for this project", true: "for every project"}[note.Global])
	for _, line := range text.Lines(strings.TrimSpace(note.Description+"\n"+note.Body), text.Style{}) {
		for _, row := range line.Wrap(max(l.Width-4, 1)) {
			lines = append(lines, row.After(text.Muted.Of("  │ ")))
		}
	}
	return lines
}

// RunName tells a run whose script has no name by when it started.
func RunName(run protocol.WorkflowRun) string {
	return "workflow " + cmp.Or(run.Name, "started "+Ago(time.Since(time.Unix(run.StartedAt, 0))))
}

// Workflow gives what a run has just printed, returned or failed with.
func (l Look) Workflow(change protocol.WorkflowChanged) []text.Line {
	lines := l.Output(change.Printed)
	if change.Run.Status == protocol.WorkflowCompleted {
		var result any
		decoder := json.NewDecoder(bytes.NewReader(change.Run.Result))
		if decoder.UseNumber(); decoder.Decode(&result) != nil || result == nil {
			return append(lines, l.Output("Done.")...)
		}
		return append(lines, l.passage("Result: "+spelled(result, "%s"))...)
	}
	if change.Run.Status == protocol.WorkflowFailed {
		return append(lines, l.passage("Failed: "+change.Run.Error)...)
	}
	return lines
}

// spelled words a JSON value without its quotes. A list or an object is put in the frame.
func spelled(value any, frame string) string {
	var parts []string
	switch value := value.(type) {
	case nil:
		return "none"
	case []any:
		for _, item := range value {
			parts = append(parts, spelled(item, "(%s)"))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, key+": "+spelled(value[key], "(%s)"))
		}
	default:
		return fmt.Sprint(value)
	}
	return fmt.Sprintf(frame, cmp.Or(strings.Join(parts, ", "), "empty"))
}
