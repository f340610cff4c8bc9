package adapters

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
)

// entry is an item in words, for a replay or an export.
type entry struct {
	label string
	// status is Lintel's own text. All else came from a user, a model or a program.
	status string
	text   string
	// detail is the output or the diff.
	detail, language string
	// why is what stopped it.
	why []string
}

func describe(item protocol.Item) entry {
	switch body := item.Body.(type) {
	case protocol.UserMessage:
		var parts []string
		for _, input := range body.Content {
			if input.Type == protocol.InputText {
				parts = append(parts, input.Text)
			} else {
				parts = append(parts, strings.TrimSpace("[image] "+input.Path))
			}
		}
		return entry{label: "user", text: strings.Join(parts, "\n")}
	case protocol.AgentMessage:
		if body.Abandoned {
			return entry{label: "agent", status: "broken off", text: body.Text}
		}
		return entry{label: "agent", text: body.Text}
	case protocol.Reasoning:
		return entry{label: "reasoning", text: strings.Join(body.Content, "\n")}
	case protocol.CommandExecution:
		e := entry{label: "command", text: "$ " + body.Command, detail: body.AggregatedOutput}.after(body.Outcome)
		if body.ExitCode != nil {
			e.status += fmt.Sprintf(", exit code %d, %v", *body.ExitCode, milliseconds(body.DurationMs))
		}
		return e
	case protocol.FileChange:
		var files, diffs []string
		for _, change := range body.Changes {
			files = append(files, strings.TrimSuffix(change.Kind.Type+" "+change.Path+" -> "+change.Kind.MovePath, " -> "))
			diffs = append(diffs, strings.TrimSuffix(change.Diff, "\n"))
		}
		return entry{label: "edit", text: strings.Join(files, "\n"), detail: strings.Join(diffs, "\n"), language: "diff"}.after(body.Outcome)
	case protocol.McpToolCall:
		return entry{label: "tool", text: body.Server + "." + body.Tool + " " + string(body.Arguments), detail: body.Summary}.after(body.Outcome)
	case protocol.ToolUse:
		return entry{label: "tool", text: body.Tool + " " + string(body.Arguments), detail: body.Summary}.after(body.Outcome)
	case protocol.Restore:
		e := describe(protocol.Item{Body: protocol.FileChange{Changes: body.Changes}})
		return entry{label: map[bool]string{false: "undo", true: "redo"}[body.Redo], text: e.text}
	case protocol.WebSearch:
		return entry{label: "web search", text: body.Query}
	case protocol.ContextCompaction:
		return entry{label: "compaction", status: fmt.Sprintf("%d to %d tokens", body.TokensBefore, body.TokensAfter), text: body.Kind + ": " + body.Reason}
	case protocol.ArchitectureCheck:
		e := entry{label: "architecture"}.after(protocol.Outcome{Reason: body.Unchecked, Violations: body.Violations})
		e.status = fmt.Sprintf("%d new violations, %d mended", len(body.Violations), body.Pruned)
		for _, file := range body.Unapproved {
			e.why = append(e.why, file+" changed without approval")
		}
		return e
	}
	text, err := item.MarshalJSON()
	return entry{label: "item", text: cmp.Or(string(text), fmt.Sprint(err))}
}

func (e entry) after(outcome protocol.Outcome) entry {
	e.status = string(outcome.Status)
	if outcome.Reason != "" {
		e.why = append(e.why, outcome.Reason)
	}
	for _, violation := range outcome.Violations {
		e.why = append(e.why, violation.String())
	}
	return e
}
