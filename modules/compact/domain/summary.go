package domain

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	compact "github.com/lintel/lintel/modules/compact/contract"
)

//go:embed ask.md
var ask string

// Ask is the message that asks for a summary of at most that many tokens.
func Ask(tokens int, focus string) *protocol.Message {
	// Far fewer words than would fit: paths and code are dear, and reasoning counts against the same bound.
	text := fmt.Sprintf(strings.TrimSpace(ask), min(tokens/4, 2000))
	if focus != "" {
		text += "\n\nThe user wants the summary to keep this above all: " + focus
	}
	return &protocol.Message{Role: protocol.RoleNotice, Text: text}
}

// Digest lists the newest steps of a history that fit in that many tokens. It stands in for a provider's
// opaque summary before any other model.
func Digest(history []*protocol.Message, tokens int) string {
	var lines []string
	for _, m := range slices.Backward(history) {
		line := digestLine(m, tokens)
		if line == "" {
			continue
		}
		if tokens -= compact.Estimate(line) + 1; tokens < 0 {
			break
		}
		lines = append(lines, line)
	}
	slices.Reverse(lines)
	return strings.Join(lines, "\n")
}

func digestLine(m *protocol.Message, room int) string {
	brief := func(text string, tokens int) string { return strings.Join(strings.Fields(Clip(text, tokens)), " ") }
	var parts []string
	switch earlier, isSummary := strings.CutPrefix(m.Text, heading); {
	case m.Role == protocol.RoleNotice && isSummary:
		return Clip(earlier, room-1)
	case m.Role == protocol.RoleUser:
		return "The user said: " + brief(m.Text, 150)
	case m.Role == protocol.RoleTool && m.Failed:
		return "A call failed: " + brief(m.Text, 40)
	case m.Role == protocol.RoleAssistant && m.Text != "":
		parts = append(parts, "You said: "+brief(m.Text, 150))
	}
	for _, call := range m.Calls {
		parts = append(parts, "You called "+call.Name+" "+brief(call.Arguments, 40))
	}
	return strings.Join(parts, "\n")
}
