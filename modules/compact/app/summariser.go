package app

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	compact "github.com/lintel/lintel/modules/compact/contract"
	"github.com/lintel/lintel/modules/compact/domain"
	model "github.com/lintel/lintel/modules/model/contract"
)

const (
	maxFailures = 3
	// The tokens of a digest at most, and those under which an overflow does not push a summary.
	maxDigest    = 4000
	leastSummary = 1024
)

// summariser gets one summary from the model.
type summariser struct {
	need  compact.Need
	sizes domain.Sizes
	// budget is the tokens that the request's history may take, and output those of the summary.
	budget, output int
}

func (s *summariser) write(ctx context.Context, head []*protocol.Message) (string, *protocol.Native, error) {
	if native := s.byProvider(ctx, head); native != nil {
		return domain.Digest(head, min(s.output, maxDigest)), native, nil
	}
	for failures := 1; ctx.Err() == nil; failures++ {
		text, err := s.byAsking(ctx, head)
		if err == nil {
			return text, nil, nil
		}
		if failures == maxFailures && ctx.Err() == nil {
			return "", nil, protocol.Errorf(protocol.CodeFailed, "compaction failed %d times in a row, and the conversation is as it was: %v", maxFailures, err)
		}
	}
	return "", nil, ctx.Err()
}

// byProvider gives nil on any failure, since asking is always possible.
func (s *summariser) byProvider(ctx context.Context, head []*protocol.Message) *protocol.Native {
	if s.need.Focus != "" { // a provider's own compaction cannot be steered
		return nil
	}
	req := s.need.Request
	req.History, req.OutputSchema = domain.Shrink(head, s.budget, s.sizes), nil
	reply, err := s.need.Model.Compact(ctx, req)
	if err != nil {
		return nil
	}
	return reply.Message.Native
}

func (s *summariser) byAsking(ctx context.Context, head []*protocol.Message) (string, error) {
	ask := domain.Ask(s.output, s.need.Focus)
	shrunk := domain.Shrink(head, s.budget-s.sizes.Of(ask), s.sizes)
	req := s.need.Request
	req.History, req.OutputSchema, req.NoCalls, req.MaxOutput = append(slices.Clip(shrunk), ask), nil, true, s.output
	reply, err := s.need.Model.Stream(ctx, req, func(model.Progress) {})
	if errors.Is(err, model.ErrOverflow) {
		s.budget = s.sizes.Of(ask) + s.sizes.Of(shrunk...)*2/5
	}
	if err != nil {
		return "", err
	}
	text := strings.TrimSpace(reply.Message.Text)
	if text == "" {
		if reply.Cut { // it spent all on reasoning
			s.need.Request.Effort = "low"
		}
		return "", errors.New("the model wrote no summary")
	}
	return domain.Clip(text, s.output), nil
}
