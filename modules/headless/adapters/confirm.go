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
// With yes set it shows each question and reads no answer.
func Confirm(in io.Reader, out io.Writer, yes bool) func(context.Context, protocol.Approval) protocol.Answer {
	lines := bufio.NewScanner(in)
	return func(_ context.Context, question protocol.Approval) protocol.Answer {
		for _, change := range question.Changes {
			say(out, "%s", change.Diff)
		}
		if question.Text != "" {
			say(out, "%s", question.Text)
		}
		_, _ = fmt.Fprintf(out, "%s [y/N] ", plaintext.Inert(question.Reason))
		answer := ""
		if yes {
			answer = "y"
			say(out, "%s", answer)
		} else if lines.Scan() {
			answer = strings.ToLower(strings.TrimSpace(lines.Text()))
		}
		if answer == "y" || answer == "yes" {
			return protocol.Answer{Decision: protocol.Accept}
		}
		return protocol.Answer{Decision: protocol.Decline}
	}
}
