package app

import (
	"context"

	"github.com/lintel/lintel/contracts/protocol"
	compact "github.com/lintel/lintel/modules/compact/contract"
)

// WithPostscript ends each history that a summary has replaced with the messages that say gives.
func WithPostscript(inner compact.New, say func(context.Context) []*protocol.Message) compact.New {
	return func() compact.Compactor { return postscript{inner(), say} }
}

type postscript struct {
	compact.Compactor
	say func(context.Context) []*protocol.Message
}

func (p postscript) Fit(ctx context.Context, need compact.Need, starting func(protocol.ContextCompaction)) (*compact.Outcome, error) {
	outcome, err := p.Compactor.Fit(ctx, need, starting)
	if err == nil && outcome != nil && outcome.Item.Kind != "micro" {
		outcome.History = append(outcome.History, p.say(ctx)...)
	}
	return outcome, err
}
