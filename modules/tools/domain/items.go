package domain

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
)

// PlainItem shows a call that has no item type of its own, whatever its arguments hold.
func PlainItem(call protocol.ToolCall) protocol.ItemBody {
	arguments := json.RawMessage(call.Arguments)
	if !json.Valid(arguments) {
		arguments, _ = json.Marshal(call.Arguments) // a string always encodes
	}
	return protocol.ToolUse{Tool: call.Name, Arguments: arguments}
}

// Shown returns a call's item with its outcome and its caption set, and its secrets replaced.
func Shown(item protocol.ItemBody, outcome protocol.Outcome, cwd string, redact func(string) string) protocol.ItemBody {
	outcome.Reason, outcome.Violations = redact(outcome.Reason), slices.Clone(outcome.Violations)
	for i, v := range outcome.Violations {
		outcome.Violations[i].Source = redact(v.Source)
	}
	switch body := item.(type) {
	case protocol.CommandExecution:
		body.Outcome, body.Command, body.AggregatedOutput = outcome, redact(body.Command), redact(body.AggregatedOutput)
		return body
	case protocol.FileChange:
		body.Outcome, body.Changes = outcome, redactChanges(body.Changes, redact)
		return body
	case protocol.McpToolCall:
		body.Outcome, body.Arguments = outcome, RedactJSON(body.Arguments, redact)
		body.Subject = pairs(body.Arguments)
		if outcome.Reason != "" {
			body.Error = &protocol.McpCallError{Message: outcome.Reason}
		}
		return body
	case protocol.SubagentCall:
		body.Outcome, body.Prompt = outcome, redact(body.Prompt)
		return body
	case protocol.ToolUse:
		body.Outcome, body.Arguments, body.Answers = outcome, RedactJSON(body.Arguments, redact), slices.Clone(body.Answers)
		for i, answer := range body.Answers {
			body.Answers[i] = redact(answer)
		}
		body.Verb, body.Subject = caption(body, cwd)
		return body
	}
	return item
}

// Question shows a person exactly what a call would do.
func Question(itemID string, item protocol.ItemBody) protocol.Approval {
	question := protocol.Approval{ItemID: itemID}
	switch body := item.(type) {
	case protocol.CommandExecution:
		question.Command, question.Cwd = body.Command, body.Cwd
	case protocol.FileChange:
		question.Changes = body.Changes
	case protocol.McpToolCall:
		return Question(itemID, protocol.ToolUse{Tool: fmt.Sprintf("%q of %q", body.Tool, body.Server), Arguments: body.Arguments})
	case protocol.ToolUse:
		// No line of indented JSON can close the fence.
		var arguments bytes.Buffer
		_ = json.Indent(&arguments, body.Arguments, "", "  ") // an item's arguments are valid
		question.Text = fmt.Sprintf("```\n%s %s\n```", body.Tool, &arguments)
	}
	return question
}

// Refusal words a no for the model.
func Refusal(answer protocol.Answer) string {
	if answer.Unattended {
		return answer.Reason
	}
	if answer.Reason == "" {
		return "the answer was no"
	}
	return "the answer was no: " + answer.Reason
}

// Declined words a no for the person. why is what the question was asked for.
func Declined(answer protocol.Answer, why string) string {
	switch {
	case answer.Unattended:
		return why + "; " + answer.Reason
	case answer.Decision == protocol.Cancel:
		return "The turn was stopped"
	case answer.Reason == "":
		return "You declined"
	}
	return "You declined: " + answer.Reason
}
