package adapters

import (
	"fmt"
	"io"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
)

func listed(violations []protocol.Violation) string {
	var text strings.Builder
	for _, v := range violations {
		fmt.Fprintf(&text, "\n%s", v)
	}
	return text.String()
}

func retryText(retry protocol.Retrying) string {
	return fmt.Sprintf("%s; trying again in %.1f s", retry.Error.Message, float64(retry.WaitMs)/1000)
}

// objections words what the gate still holds against a turn.
func objections(check *protocol.ArchitectureCheck) []string {
	if check == nil {
		return nil
	}
	var lines []string
	if len(check.Violations) > 0 {
		lines = append(lines, "the turn left new violations of the architecture policy:"+listed(check.Violations))
	}
	for _, file := range check.Unapproved {
		lines = append(lines, file+" changed without approval; restore it, or accept it with 'lintel trust'")
	}
	if check.Unchecked != "" {
		lines = append(lines, "the architecture could not be checked: "+check.Unchecked)
	}
	return lines
}

// report says why a run does not exit with 0, in either format.
func report(stderr io.Writer, turn protocol.Turn) {
	for _, line := range objections(turn.Architecture) {
		say(stderr, "lintel: %s", line)
	}
	if turn.Status != protocol.TurnDone {
		say(stderr, "lintel: %s", failure(turn))
	}
}

func failure(turn protocol.Turn) string {
	if turn.Error != nil {
		return turn.Error.Message
	}
	return "the turn was interrupted"
}

// say prints progress. A closed standard error is no reason to end a turn.
func say(w io.Writer, format string, args ...any) {
	_, _ = fmt.Fprintln(w, plaintext.Inert(fmt.Sprintf(format, args...)))
}
