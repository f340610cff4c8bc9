// Package compact decides when and how a history shrinks.
package compact

import (
	"context"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
)

// Compactor looks after the history of one turn, whose breakers it holds.
type Compactor interface {
	// Fit is called before each request, and again after one that overflowed. It returns nil, quickly, if
	// the history can stay. It calls starting before it asks the model for a summary, which takes time.
	// An error ends the turn, and says why.
	Fit(ctx context.Context, need Need, starting func(protocol.ContextCompaction)) (*Outcome, error)
}

// New makes the Compactor of one turn.
type New func() Compactor

// Cause is why Fit is called.
type Cause int

// The causes.
const (
	Routine  Cause = iota
	Overflow       // the provider has refused this very request as too long
	Manual         // the user asks for a summary
)

// Need is a request that is about to be sent.
type Need struct {
	Cause Cause
	// Focus is what the user wants a Manual summary to keep.
	Focus string
	// Refusal is the error that an Overflow was reported with, which may name the true window or the way to raise it.
	Refusal string
	// Model accounts for the calls that a summary takes, failed ones too.
	Model   model.Model
	Request model.Request
	// Tokens is the provider's count of the last request and its reply, which together held the first
	// Counted messages of the history. Both are 0 where there is no count of this history.
	Tokens, Counted int
	// Idle is the time since the last reply.
	Idle time.Duration
	// Turn is the index in the history at which the running turn's messages start.
	Turn int
}

// Outcome is a rewritten history.
type Outcome struct {
	// History holds the same pointers for the messages that did not change. It has no signed reasoning
	// that the rewrite made void.
	History []*protocol.Message
	// Turn is Need.Turn in the new history.
	Turn int
	Item protocol.ContextCompaction
}

// Estimate guesses the tokens of a text: four letters to a token, but two digits or letters of other
// alphabets, one CJK character or half an emoji.
func Estimate(text string) int {
	quarters := 0
	for i := range len(text) {
		switch b := text[i]; {
		case '0' <= b && b <= '9':
			quarters += 2
		case b < 0x80:
			quarters++
		case b >= 0xF0:
			quarters += 8
		case b >= 0xE0:
			quarters += 4
		case b >= 0xC0:
			quarters += 2
		}
	}
	return (quarters + 3) / 4
}
