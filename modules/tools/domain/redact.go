package domain

import (
	"encoding/json"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
)

// RedactApproval replaces the secrets in what a question shows.
func RedactApproval(question protocol.Approval, redact func(string) string) protocol.Approval {
	question.Reason, question.Command, question.Text = redact(question.Reason), redact(question.Command), redact(question.Text)
	question.Changes = redactChanges(question.Changes, redact)
	return question
}

func redactChanges(changes []protocol.FileUpdate, redact func(string) string) []protocol.FileUpdate {
	changes = slices.Clone(changes)
	for i := range changes {
		changes[i].Diff = redact(changes[i].Diff)
	}
	return changes
}

// RedactJSON replaces the secrets in each string of a JSON text, however they are escaped.
func RedactJSON(value json.RawMessage, redact func(string) string) json.RawMessage {
	var clean json.RawMessage
	copied := 0
	for i := 0; i < len(value); i++ {
		if value[i] != '"' {
			continue
		}
		start := i
		for i++; i < len(value) && value[i] != '"'; i++ {
			if value[i] == '\\' {
				i++
			}
		}
		var text string
		if i >= len(value) || json.Unmarshal(value[start:i+1], &text) != nil {
			break
		}
		if redacted := redact(text); redacted != text {
			encoded, _ := json.Marshal(redacted) // a string always encodes
			clean, copied = append(append(clean, value[copied:start]...), encoded...), i+1
		}
	}
	if clean == nil {
		return value
	}
	return append(clean, value[copied:]...)
}
