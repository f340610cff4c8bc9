package domain

import (
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
)

const (
	keptBatches = 5
	// MinSaving is the fewest tokens that are worth the loss of the provider's cache.
	MinSaving = 256
	// pointerTokens is the size under which a result is not worth replacing with a pointer.
	pointerTokens = 64
	cleared       = "[Old output cleared to save room."
)

// Micro replaces the output of all but the newest batches with pointers, and says what that saves. It
// gives nil if that is too little. Every message keeps its index.
func Micro(history []*protocol.Message, sizes Sizes) (rewritten []*protocol.Message, saved int) {
	pointers := map[int]*protocol.Message{}
	batches := 0
	for i, m := range slices.Backward(history) {
		if len(m.Calls) > 0 {
			batches++
		}
		if batches < keptBatches || m.Role != protocol.RoleTool || m.Topic != "" || sizes.Of(m) <= pointerTokens || strings.HasPrefix(m.Text, cleared) {
			continue
		}
		p := pointer(m)
		if gain := sizes.Of(m) - size(p); gain > 0 {
			pointers[i] = p
			saved += gain
		}
	}
	if saved < MinSaving {
		return nil, 0
	}
	rewritten = Unsigned(history)
	for i, p := range pointers {
		rewritten[i] = p
	}
	return rewritten, saved
}

func pointer(result *protocol.Message) *protocol.Message {
	p := *result
	firstLine, _, _ := strings.Cut(result.Text, "\n")
	p.Images, p.Text = nil, cleared+" It began: "+Clip(firstLine, 20)+"]"
	if len(p.Paths) > 0 {
		p.Text = cleared + " See " + strings.Join(p.Paths[:min(len(p.Paths), 3)], ", ") + "]"
	}
	return &p
}

// Unsigned copies a history without its signed reasoning, which holds only for the prefix that it followed.
// A provider's own summary is no such thing, and stays.
func Unsigned(history []*protocol.Message) []*protocol.Message {
	out := slices.Clone(history)
	for i, m := range out {
		if m.Role == protocol.RoleAssistant && m.Native != nil {
			plain := *m
			plain.Native = nil
			out[i] = &plain
		}
	}
	return out
}

// Batches counts the replies that called tools.
func Batches(history []*protocol.Message) int {
	n := 0
	for _, m := range history {
		if len(m.Calls) > 0 {
			n++
		}
	}
	return n
}
