package domain

import (
	"fmt"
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

// Notices returns a message for each changing section that the history does not yet hold as it is.
func Notices(history []*protocol.Message, sections []prompt.Section) []*protocol.Message {
	var notices []*protocol.Message
	for _, section := range sections {
		if !section.Stable && latest(history, section.Name) != section.Text {
			notices = append(notices, &protocol.Message{Role: protocol.RoleNotice, Topic: section.Name, Text: section.Text})
		}
	}
	return notices
}

func latest(history []*protocol.Message, topic string) string {
	for _, message := range slices.Backward(history) {
		if message.Topic == topic {
			return message.Text
		}
	}
	return ""
}

// UserMessage turns a client's input into the message that the model sees.
func UserMessage(input []protocol.Input) (*protocol.Message, error) {
	var texts []string
	for _, piece := range input {
		if piece.Type != protocol.InputText {
			return nil, protocol.Errorf(protocol.CodeInvalid, "unknown type of input %q", piece.Type)
		}
		texts = append(texts, piece.Text)
	}
	text := strings.ToValidUTF8(strings.Join(texts, "\n\n"), "\uFFFD")
	if strings.TrimSpace(text) == "" {
		return nil, protocol.Errorf(protocol.CodeInvalid, "the prompt is empty")
	}
	return &protocol.Message{Role: protocol.RoleUser, Text: text}, nil
}

// MaxSendBacks is how often one turn is sent back to mend what its commands broke.
const MaxSendBacks = 3

// maxListed bounds the violations in one message; the rest are listed once these are mended.
const maxListed = 20

// SendBack tells the model why its turn cannot end yet.
func SendBack(check protocol.ArchitectureCheck) *protocol.Message {
	var text strings.Builder
	text.WriteString("This turn's changes break the architecture policy. Mend these before you finish:")
	for _, v := range check.Violations[:min(len(check.Violations), maxListed)] {
		fmt.Fprintf(&text, "\n%s", v)
	}
	if more := len(check.Violations) - maxListed; more > 0 {
		fmt.Fprintf(&text, "\n(and %d more)", more)
	}
	if len(check.Unapproved) > 0 {
		fmt.Fprintf(&text, "\nThe change to %s is not approved and has no effect.", strings.Join(check.Unapproved, " and "))
	}
	return &protocol.Message{Role: protocol.RoleNotice, Text: text.String()}
}
