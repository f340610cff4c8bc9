package domain

import (
	"encoding/json"
	"slices"
	"sort"
	"unicode/utf8"

	"github.com/lintel/lintel/contracts/protocol"
	compact "github.com/lintel/lintel/modules/compact/contract"
)

const (
	gap       = "[…]"
	outputGap = "\n[… cut here to fit the context window; ask for a smaller part to see the rest …]\n"
	// The sizes under which a tool's output, and any other text, stops being of use.
	leastOutput = 64
	leastText   = 256
)

// Clip cuts the middle out of a text of more than that many tokens.
func Clip(text string, tokens int) string { return clip(text, tokens, gap) }

func clip(text string, tokens int, mark string) string {
	// No text has more than four bytes to a token, so a huge one is not read to its end.
	if len(text) <= 4*tokens && compact.Estimate(text) <= tokens {
		return text
	}
	half := max(0, tokens-compact.Estimate(mark)) / 2
	most := min(len(text)/2, 4*half)
	end := sort.Search(most, func(n int) bool { return compact.Estimate(text[:n+1]) > half })
	start := len(text) - sort.Search(most, func(n int) bool { return compact.Estimate(text[len(text)-n-1:]) > half })
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	for start < len(text) && !utf8.RuneStart(text[start]) {
		start++
	}
	return text[:end] + mark + text[start:]
}

// Shrink gives a history that is to be summarised, within a budget if it can be done. One that fits is
// given as it is, for the sake of the provider's cache. Otherwise it gives up, in this order, the longest
// outputs, the longest of the other texts, and the oldest replies with their results.
func Shrink(history []*protocol.Message, budget int, sizes Sizes) []*protocol.Message {
	if sizes.Of(history...) <= budget {
		return history
	}
	out := Unsigned(history)
	squeeze(out, budget, leastOutput, sizes, clipOutput)
	squeeze(out, budget, leastText, sizes, clipMessage)
	excess, dropping := sizes.Of(out...)-budget, false
	return slices.DeleteFunc(out, func(m *protocol.Message) bool {
		if m.Role != protocol.RoleTool {
			dropping = excess > 0 && m.Role == protocol.RoleAssistant
		}
		if dropping {
			excess -= sizes.Of(m)
		}
		return dropping
	})
}

// squeeze cuts the longest messages, in place, to the greatest common size that meets the budget.
func squeeze(messages []*protocol.Message, budget, least int, sizes Sizes, cut func(*protocol.Message, int) *protocol.Message) {
	whole := slices.Clone(messages)
	for limit := budget; limit >= least && sizes.Of(messages...) > budget; limit = limit * 3 / 4 {
		for i, m := range whole {
			if sizes.Of(m) > limit {
				messages[i] = cut(m, limit)
			}
		}
	}
}

func clipOutput(m *protocol.Message, tokens int) *protocol.Message {
	if m.Role != protocol.RoleTool || m.Topic != "" {
		return m
	}
	short := *m
	short.Text = clip(m.Text, tokens, outputGap)
	if len(m.Images) > 0 {
		short.Images, short.Text = nil, short.Text+"\n[Image left out to fit the context window.]"
	}
	return &short
}

func clipMessage(m *protocol.Message, tokens int) *protocol.Message {
	short := *m
	short.Images, short.Reasoning, short.Text = nil, Clip(m.Reasoning, leastOutput), Clip(m.Text, tokens)
	if short.Text == "" && len(m.Images) > 0 {
		short.Text = "[Image]"
	}
	short.Calls = slices.Clone(m.Calls)
	for i, call := range short.Calls {
		if clipped := Clip(call.Arguments, tokens/len(m.Calls)); clipped != call.Arguments {
			// Providers refuse arguments that are not an object, and free-text tools need this key.
			object, _ := json.Marshal(map[string]string{"input": clipped}) // strings always encode
			short.Calls[i].Arguments = string(object)
		}
	}
	return &short
}
