package domain

import (
	"encoding/json"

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

// WithOutcome returns a call's item with its outcome set.
func WithOutcome(item protocol.ItemBody, outcome protocol.Outcome) protocol.ItemBody {
	switch body := item.(type) {
	case protocol.CommandExecution:
		body.Outcome = outcome
		return body
	case protocol.FileChange:
		body.Outcome = outcome
		return body
	case protocol.ToolUse:
		body.Outcome = outcome
		return body
	}
	return item
}

// Question shows a person exactly what a call would do.
func Question(itemID, reason string, item protocol.ItemBody) protocol.Approval {
	question := protocol.Approval{ItemID: itemID, Reason: reason}
	switch body := item.(type) {
	case protocol.CommandExecution:
		question.Command, question.Cwd = body.Command, body.Cwd
	case protocol.FileChange:
		question.Changes = body.Changes
	}
	return question
}

// Refusal words a no for the model.
func Refusal(answer protocol.Answer) string {
	if answer.Reason == "" {
		return "the answer was no"
	}
	return "the answer was no: " + answer.Reason
}
