package domain

import (
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
	compact "github.com/lintel/lintel/modules/compact/contract"
)

// Sections says what a request is made of: its fixed parts, each topic, and the rest by role.
func Sections(system string, tools []protocol.ToolSpec, history []*protocol.Message) []protocol.ContextSection {
	var sections []protocol.ContextSection
	add := func(name string, stable bool, texts ...string) {
		i := slices.IndexFunc(sections, func(s protocol.ContextSection) bool { return s.Name == name })
		if i < 0 {
			i, sections = len(sections), append(sections, protocol.ContextSection{Name: name, Stable: stable})
		}
		for _, text := range texts {
			sections[i].Bytes += len(text)
			sections[i].Tokens += compact.Estimate(text)
		}
	}
	add("system prompt", true, system)
	for _, tool := range tools {
		add("tools", true, tool.Name, tool.Description, string(tool.Schema))
	}
	for _, message := range history {
		name := message.Topic
		if name == "" {
			name = string(message.Role) + " messages"
		}
		add(name, false, message.Text, message.Reasoning)
		for _, call := range message.Calls {
			add(name, false, call.Arguments)
		}
	}
	return sections
}
