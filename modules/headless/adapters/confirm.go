package adapters

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
)

// Confirm asks questions line by line, for commands that have no screen. Anything but yes is no.
// With yes set it shows each question and reads no answer. With in nil it offers no choice.
func Confirm(in io.Reader, out io.Writer, yes bool) func(context.Context, protocol.Approval) protocol.Answer {
	lines := bufio.NewScanner(in)
	return func(_ context.Context, question protocol.Approval) protocol.Answer {
		for _, change := range question.Changes {
			say(out, "%s", change.Diff)
		}
		if question.Text != "" {
			say(out, "%s", question.Text)
		}
		answer := ""
		switch {
		case in == nil:
			say(out, "%s", question.Reason)
		case yes:
			say(out, "%s [y/N] y", question.Reason)
		default:
			if _, _ = fmt.Fprintf(out, "%s [y/N] ", plaintext.Inert(question.Reason)); lines.Scan() {
				answer = strings.ToLower(strings.TrimSpace(lines.Text()))
			}
		}
		if yes || answer == "y" || answer == "yes" {
			return protocol.Answer{Decision: protocol.Accept}
		}
		return protocol.Answer{Decision: protocol.Decline}
	}
}
