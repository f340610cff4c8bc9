// Package domain measures histories and rewrites them. It never changes a message or a slice that it is given.
package domain

import (
	"github.com/lintel/lintel/contracts/protocol"
	compact "github.com/lintel/lintel/modules/compact/contract"
	model "github.com/lintel/lintel/modules/model/contract"
)

// Limits are the sizes, in tokens, that follow from a model's window.
type Limits struct {
	// Threshold is the size of a request that calls for a summary, and Micro that which clears old output.
	Threshold, Micro int
	// Summary is the most that a summary may take.
	Summary int
}

const (
	maxReserve = 21_000
	maxBuffer  = 13_000
	maxSummary = 20_000
)

// LimitsOf keeps back a reserve for the reply and a buffer for wrong estimates. In a small window the
// two shrink in proportion.
func LimitsOf(m protocol.Model) Limits {
	reserve := min(maxReserve, m.ContextWindow/6)
	buffer := reserve * maxBuffer / maxReserve
	if m.MaxOutput > 0 {
		reserve = min(reserve, m.MaxOutput)
	}
	threshold := m.ContextWindow - reserve - buffer
	return Limits{Threshold: threshold, Micro: min(threshold*9/10, threshold-2000), Summary: min(maxSummary, reserve)}
}

const (
	frameTokens = 6    // the markers around a message, a call or a tool
	imageTokens = 1600 // wires scale a picture down to about this
	// opaqueBytes is the bytes to a token of a provider's own summary, which is encrypted and in base64.
	opaqueBytes = 6
)

// Fixed estimates the part of a request that no compaction can shrink.
func Fixed(req model.Request) int {
	n := compact.Estimate(req.System) + compact.Estimate(string(req.OutputSchema))
	for _, tool := range req.Tools {
		n += frameTokens + compact.Estimate(tool.Name) + compact.Estimate(tool.Description) + compact.Estimate(string(tool.Schema))
	}
	return n
}

// Sizes remembers estimates, so that the text of a message is read only once.
type Sizes map[*protocol.Message]int

// Of estimates the tokens of messages.
func (s Sizes) Of(messages ...*protocol.Message) int {
	total := 0
	for _, m := range messages {
		n, known := s[m]
		if !known {
			n = size(m)
			s[m] = n
		}
		total += n
	}
	return total
}

func size(m *protocol.Message) int {
	n := frameTokens + compact.Estimate(m.Text) + compact.Estimate(m.Reasoning) + len(m.Images)*imageTokens
	for _, call := range m.Calls {
		n += frameTokens + compact.Estimate(call.Name) + compact.Estimate(call.Arguments)
	}
	if m.Role == protocol.RoleNotice && m.Native != nil {
		n = max(n, len(m.Native.Data)/opaqueBytes)
	}
	return n
}
