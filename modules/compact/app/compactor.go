// Package app decides, before each request, whether and how its history shrinks.
package app

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	compact "github.com/lintel/lintel/modules/compact/contract"
	"github.com/lintel/lintel/modules/compact/domain"
)

const (
	// idleAfter is when every provider's cache has expired, so that a rewrite costs nothing.
	idleAfter = 60 * time.Minute
	// Clearing again must free a fifth of the history, or each step would clear one more batch and pay for all the rest again.
	leastShare = 5
	// A window that is full again within refillBatches of a summary, maxRefills times in a row, ends the turn.
	refillBatches = 3
	maxRefills    = 3
)

// New is a compact.New.
func New() compact.Compactor { return &compactor{sizes: domain.Sizes{}} }

type compactor struct {
	sizes domain.Sizes
	// summarised is the length of the history that this turn's last summary left, or 0.
	summarised int
	refills    int
	// cleared says that old output has been cleared since then.
	cleared bool
}

func (c *compactor) Fit(ctx context.Context, need compact.Need, starting func(protocol.ContextCompaction)) (*compact.Outcome, error) {
	info := need.Model.Info()
	limits, tokens := domain.LimitsOf(info), c.count(need)
	var reason string
	switch need.Cause {
	case compact.Manual:
		reason = "the user asked for it"
	case compact.Overflow:
		reason = "the provider refused the request as too long"
	case compact.Routine:
		if outcome := c.micro(need, limits, tokens); outcome != nil || tokens < limits.Threshold {
			return outcome, nil
		}
		reason = fmt.Sprintf("about %d tokens reached the threshold of %d in a window of %d", tokens, limits.Threshold, info.ContextWindow)
	}
	item := protocol.ContextCompaction{Kind: "summary", Reason: reason, TokensBefore: tokens}
	return c.summary(ctx, need, item, starting)
}

// count trusts the provider for what it has counted, and estimates the rest.
func (c *compactor) count(need compact.Need) int {
	history := need.Request.History
	if need.Tokens > 0 && need.Counted <= len(history) {
		return need.Tokens + c.sizes.Of(history[need.Counted:]...)
	}
	return domain.Fixed(need.Request) + c.sizes.Of(history...)
}

// micro clears old output if that is due, and enough.
func (c *compactor) micro(need compact.Need, limits domain.Limits, tokens int) *compact.Outcome {
	if tokens < limits.Micro && need.Idle < idleAfter {
		return nil
	}
	history, saved := domain.Micro(need.Request.History, c.sizes)
	if history == nil || tokens-saved >= limits.Threshold || c.cleared && saved < (tokens-domain.Fixed(need.Request))/leastShare {
		return nil
	}
	reason := fmt.Sprintf("about %d tokens reached the mark of %d for clearing old tool output", tokens, limits.Micro)
	if tokens < limits.Micro {
		reason = fmt.Sprintf("after %d idle minutes the provider's cache has expired", int(need.Idle.Minutes()))
	}
	c.cleared = true
	item := protocol.ContextCompaction{Kind: "micro", Reason: reason, TokensBefore: tokens, TokensAfter: max(0, tokens-saved)}
	return &compact.Outcome{History: history, Turn: need.Turn, Item: item}
}

func (c *compactor) summary(ctx context.Context, need compact.Need, item protocol.ContextCompaction, starting func(protocol.ContextCompaction)) (*compact.Outcome, error) {
	history, info, fixed := need.Request.History, need.Model.Info(), domain.Fixed(need.Request)
	limits, size := domain.LimitsOf(info), c.sizes.Of(history...)
	// Where the provider counts more than the estimate, every budget shrinks to match.
	scale := min(2, max(1, float64(item.TokensBefore)/float64(max(1, fixed+size))))
	ceiling := c.ceiling(need, size)
	room := func(tokens int) int { return min(ceiling, int(float64(tokens)/scale)-fixed) }
	split := domain.Divide(need.Request, need.Turn, room(limits.Threshold), c.sizes)
	kept := fixed + c.sizes.Of(split.Kept()...)
	if !split.HasNews() {
		return c.withoutSummary(need, split, item, kept)
	}
	if err := c.countRefill(need, kept); err != nil {
		return nil, err
	}

	starting(item)
	// Half of the buffer stays for wrong estimates.
	writer := summariser{need: need, sizes: c.sizes, output: min(limits.Summary, max(leastSummary, ceiling/3)), budget: room((limits.Threshold + info.ContextWindow - limits.Summary) / 2)}
	text, native, err := writer.write(ctx, split.Head)
	if err != nil {
		return nil, err
	}
	history, turn := split.Join(text, native)
	clear(c.sizes)
	item.TokensAfter = fixed + c.sizes.Of(history...)
	c.summarised, c.cleared = len(history), false
	return &compact.Outcome{History: history, Turn: turn, Item: item}, nil
}

// ceiling bounds a history after an overflow, which shows that the window or the estimate is wrong. There
// is one try, so it is well under the size that was refused, and no more than one that was taken.
func (c *compactor) ceiling(need compact.Need, size int) int {
	if need.Cause != compact.Overflow {
		return math.MaxInt
	}
	size = size * 2 / 3
	if history := need.Request.History; need.Tokens > 0 && need.Counted <= len(history) {
		size = min(size, c.sizes.Of(history[:need.Counted]...))
	}
	return max(size, leastSummary)
}

// withoutSummary deals with a history in which only the last output, if anything, can shrink.
func (c *compactor) withoutSummary(need compact.Need, split domain.Split, item protocol.ContextCompaction, kept int) (*compact.Outcome, error) {
	history := slices.Concat(split.Head, split.Tail)
	switch saved := c.sizes.Of(need.Request.History...) - c.sizes.Of(history...); {
	case saved > 0:
		item.Kind, item.TokensAfter = "micro", max(0, item.TokensBefore-saved)
		return &compact.Outcome{History: history, Turn: need.Turn, Item: item}, nil
	case need.Cause == compact.Overflow:
		return nil, protocol.Errorf(protocol.CodeFailed, "the request does not fit the model's context window, and nothing is left to compact: %s (%s)", advice(need, kept), need.Refusal)
	default: // the provider may yet take it
		return nil, nil
	}
}

func (c *compactor) countRefill(need compact.Need, kept int) error {
	history := need.Request.History
	if need.Cause == compact.Manual || c.summarised == 0 || domain.Batches(history[min(c.summarised, len(history)):]) > refillBatches {
		c.refills = 0
		return nil
	}
	if c.refills++; c.refills < maxRefills {
		return nil
	}
	return protocol.Errorf(protocol.CodeFailed, "the context window filled again within %d tool batches of a summary, %d times in a row: %s", refillBatches, maxRefills, advice(need, kept))
}

func advice(need compact.Need, kept int) string {
	return fmt.Sprintf("the instructions, tools, current request and last output take about %d tokens, and the window is taken to be %d; ask for less at once, use a model with a larger window, or correct model_context_window",
		kept, need.Model.Info().ContextWindow)
}
