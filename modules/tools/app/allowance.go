package app

import (
	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tools/domain"
)

const (
	// fullResults is how many results of the greatest size one reply's calls may give in all, at the least.
	fullResults = 4
	// leastResult is the bytes that each call is sure of, enough to see how it ended.
	leastResult = 500
	// maxSaves keeps one reply from pushing its own first files off the shelf.
	maxSaves = 16
)

// allowance shares out the room for the results of one reply's calls, so that no single step fills the
// window and forces a summary of all before it.
type allowance struct {
	bytes, calls, saves int // those that are left
	save                func(string) string
}

func newAllowance(parts Parts, calls int) *allowance {
	third := parts.Window * 4 / 3 // of the window, at four bytes a token
	return &allowance{max(fullResults*parts.Limit, third), calls, maxSaves, parts.Save}
}

// fit takes the results in order. One with a topic, such as a skill, stays whole.
func (a *allowance) fit(result *protocol.Message) *protocol.Message {
	a.calls--
	if room := max(leastResult, a.bytes-a.calls*leastResult); len(result.Text) > room && result.Topic == "" {
		note := ", since this reply's calls gave too much at once"
		if a.saves--; a.saves >= 0 {
			note += a.save(result.Text)
		}
		result.Text = domain.Shorten(result.Text, room, note)
	}
	a.bytes -= len(result.Text)
	return result
}
