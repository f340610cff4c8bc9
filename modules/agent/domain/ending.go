package domain

import (
	"fmt"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
)

// MaxSendBacks is how often one turn is sent back for each kind of fault in its ending.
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
	return Notice(text.String())
}
