package domain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	wire "github.com/coder/acp-go-sdk"

	"github.com/lintel/lintel/contracts/protocol"
)

// call shows an item that is not a message as a tool call. A relative path starts from cwd.
func call(item protocol.Item, cwd string, done bool) wire.SessionUpdateToolCall {
	shown := wire.SessionUpdateToolCall{ToolCallId: wire.ToolCallId(item.ID), Kind: wire.ToolKindOther}
	var outcome protocol.Outcome
	note := func(text string) {
		if strings.TrimSpace(text) != "" {
			shown.Content = append(shown.Content, verbatim(text))
		}
	}
	switch body := item.Body.(type) {
	case protocol.CommandExecution:
		shown.Kind, shown.Title, outcome = wire.ToolKindExecute, body.Command, body.Outcome
		shown.RawInput, _ = json.Marshal(map[string]string{"command": body.Command, "cwd": body.Cwd}) // strings always encode
		note(body.AggregatedOutput)
		if body.Stopped != "" {
			note("stopped: " + body.Stopped)
		} else if body.ExitCode != nil && *body.ExitCode != 0 {
			note(fmt.Sprintf("exit code %d", *body.ExitCode))
		}
	case protocol.FileChange:
		shown.Kind, shown.Title, outcome = wire.ToolKindEdit, editTitle(body.Changes, cwd), body.Outcome
		shown.Content, shown.Locations = edits(body.Changes)
	case protocol.ToolUse:
		subject, _, more := strings.Cut(body.Subject, "\n")
		shown.Title = strings.TrimSpace(cmp.Or(body.Verb, body.Tool) + " " + subject)
		shown.Kind, shown.Locations = classify(body, cwd)
		shown.RawInput, outcome = body.Arguments, body.Outcome
		if more {
			note(body.Subject)
		}
		note(body.Summary)
	case protocol.McpToolCall:
		shown.Title, shown.RawInput, outcome = body.Server+": "+body.Tool, body.Arguments, body.Outcome
		note(body.Summary)
	case protocol.SubagentCall:
		shown.Title, outcome = strings.TrimSpace(body.Tool+" "+strings.Join(body.Names, ", ")), body.Outcome
		note(body.Prompt)
	case protocol.Review:
		shown.Title, shown.Content = "Review", []wire.ToolCallContent{wire.ToolContent(wire.TextBlock(body.Text))}
	case protocol.WebSearch:
		shown.Kind, shown.Title = wire.ToolKindFetch, "Search the web for "+body.Query
	case protocol.ContextCompaction:
		shown.Kind, shown.Title = wire.ToolKindThink, "Compact the conversation"
	case protocol.ArchitectureCheck:
		shown.Title, outcome.Violations = "Check the architecture", body.Violations
		if len(body.Violations)+len(body.Unapproved) > 0 {
			outcome.Status = protocol.Failed
		}
		for _, file := range body.Unapproved {
			note(file + " changed without approval")
		}
		note(body.Unchecked)
	default:
		var common struct {
			Type string `json:"type"`
			protocol.Outcome
		}
		shown.RawInput, _ = json.Marshal(item) // an item always encodes
		_ = json.Unmarshal(shown.RawInput, &common)
		shown.Title, outcome = common.Type, common.Outcome
	}
	note(outcome.Reason)
	for _, violation := range outcome.Violations {
		note(violation.String())
	}
	switch {
	case !done:
		shown.Status = wire.ToolCallStatusInProgress
	case outcome.Status == protocol.Failed || outcome.Status == protocol.Declined:
		shown.Status = wire.ToolCallStatusFailed
	default:
		shown.Status = wire.ToolCallStatusCompleted
	}
	return shown
}

func editTitle(changes []protocol.FileUpdate, cwd string) string {
	if len(changes) != 1 {
		return fmt.Sprintf("Edit %d files", len(changes))
	}
	verb := map[string]string{"add": "Create", "delete": "Delete"}[changes[0].Kind.Type]
	return cmp.Or(verb, "Edit") + " " + strings.TrimPrefix(changes[0].Path, cwd+string(filepath.Separator))
}

func classify(use protocol.ToolUse, cwd string) (wire.ToolKind, []wire.ToolCallLocation) {
	switch use.Tool {
	case "read_file":
		var arguments struct{ Path string }
		_ = json.Unmarshal(use.Arguments, &arguments) // a model may send anything
		path := arguments.Path
		if !filepath.IsAbs(path) {
			path = filepath.Join(cwd, path)
		}
		return wire.ToolKindRead, []wire.ToolCallLocation{{Path: path}}
	case "grep", "glob":
		return wire.ToolKindSearch, nil
	case "web_fetch":
		return wire.ToolKindFetch, nil
	case "propose_plan":
		return wire.ToolKindSwitchMode, nil
	case "update_plan":
		return wire.ToolKindThink, nil
	}
	return wire.ToolKindOther, nil
}
