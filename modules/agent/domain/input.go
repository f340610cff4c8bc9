package domain

import (
	"cmp"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
)

// MaxInput is the most text that a user can send at once, in bytes.
const MaxInput = 8 << 20

// UserMessage turns a client's input into the message that the model sees.
func UserMessage(input []protocol.Input, load func(protocol.Input) (protocol.Image, error)) (*protocol.Message, error) {
	message := &protocol.Message{Role: protocol.RoleUser}
	var texts []string
	for _, piece := range input {
		switch piece.Type {
		case protocol.InputText:
			texts = append(texts, piece.Text)
		case protocol.InputImage, protocol.InputLocalImage:
			image, err := load(piece)
			if err != nil {
				return nil, err
			}
			message.Images = append(message.Images, image)
		default:
			return nil, protocol.Errorf(protocol.CodeInvalid, "unknown type of input %q", piece.Type)
		}
	}
	message.Text = strings.ToValidUTF8(strings.Join(texts, "\n\n"), "\uFFFD")
	switch {
	case len(message.Text) > MaxInput:
		return nil, protocol.Errorf(protocol.CodeInvalid, "the prompt is longer than %d MiB", MaxInput>>20)
	case strings.TrimSpace(message.Text) == "" && message.Images == nil:
		return nil, protocol.Errorf(protocol.CodeInvalid, "the prompt is empty")
	}
	return message, nil
}

// Preview is the start of a text, on one line.
func Preview(text string) string {
	const most = 200
	return strings.Join(strings.Fields(strings.ToValidUTF8(text[:min(len(text), most)], "")), " ")
}

// CheckSetup refuses values that no part of the engine knows.
func CheckSetup(setup protocol.Setup) error {
	check := func(value string, into interface{ UnmarshalText([]byte) error }) error {
		if value == "" {
			return nil
		}
		return into.UnmarshalText([]byte(value))
	}
	return cmp.Or(check(string(setup.Mode), &setup.Mode), check(string(setup.Sandbox), &setup.Sandbox), check(string(setup.ApprovalPolicy), &setup.ApprovalPolicy))
}
