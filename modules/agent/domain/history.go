package domain

import (
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	prompt "github.com/lintel/lintel/modules/prompt/contract"
)

// System joins the stable sections.
func System(sections []prompt.Section) string {
	var parts []string
	for _, section := range sections {
		if section.Stable {
			parts = append(parts, section.Text)
		}
	}
	return strings.Join(parts, "\n\n")
}

// News returns the notice that brings a history up to date with a section, or nil if it is.
func News(history []*protocol.Message, section prompt.Section) *protocol.Message {
	if section.Stable {
		return nil
	}
	told, text := latest(history, section.Name), section.Text
	if text == "" && told != "" {
		text = "The earlier note on " + section.Name + " is out of date: there is none now."
	}
	if text == told {
		return nil
	}
	return &protocol.Message{Role: protocol.RoleNotice, Topic: section.Name, Text: text}
}

func latest(history []*protocol.Message, topic string) string {
	for _, message := range slices.Backward(history) {
		if message.Topic == topic {
			return message.Text
		}
	}
	return ""
}

// The reasons why a call has no result of its own.
const (
	Crashed = "Lintel was stopped before this call had a result. It may have run, wholly or in part: look before you repeat it."
	Forked  = "You were forked from the agent that made this call, and its result goes to that agent. Do not repeat it."
)

// Unanswered gives a result for each call that is left without one.
func Unanswered(history []*protocol.Message, reason string) []*protocol.Message {
	answered := map[string]bool{}
	for _, message := range slices.Backward(history) {
		if message.Role == protocol.RoleTool {
			answered[message.CallID] = true
			continue
		}
		var results []*protocol.Message
		for _, call := range message.Calls {
			if !answered[call.ID] {
				results = append(results, &protocol.Message{Role: protocol.RoleTool, CallID: call.ID, Failed: true, Text: reason})
			}
		}
		return results
	}
	return nil
}

// Unsigned returns the history without what only its old model can read, or nil if it holds none.
func Unsigned(history []*protocol.Message) []*protocol.Message {
	var plain []*protocol.Message
	for i, message := range history {
		if message.Native != nil {
			if plain == nil {
				plain = slices.Clone(history)
			}
			copied := *message
			copied.Native = nil
			plain[i] = &copied
		}
	}
	return plain
}

// Notice makes a message of Lintel's own.
func Notice(text string) *protocol.Message {
	return &protocol.Message{Role: protocol.RoleNotice, Text: text}
}
