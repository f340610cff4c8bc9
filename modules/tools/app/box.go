// Package app takes each tool call along the one road.
package app

import (
	"context"
	"iter"

	"github.com/lintel/lintel/contracts/protocol"
	permission "github.com/lintel/lintel/modules/permission/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// Parts are what one thread's box is made from.
type Parts struct {
	Tools   []tools.Tool
	Sources []tools.Source
	Judge   permission.Judge
	Gate    tools.Gate
	// Hook is optional.
	Hook tools.Hook
	// Current gives the setup that is in force.
	Current func() protocol.Setup
	// Redact replaces secrets in all that the box shows or returns.
	Redact func(string) string
	// Limit is the most bytes of one result that the model gets.
	Limit int
	// Window is the model's, in tokens.
	Window int
	// Save keeps a longer result where the model can read it, and returns a phrase that says where.
	Save func(text string) string

	// Keep, if set, leaves out the tools that it refuses, those of Sources too.
	Keep func(tools.Tool) bool
}

type box struct {
	*catalog
	road *road
}

// New puts tools behind the gates. Two tools of one name are an error.
func New(parts Parts) (tools.Box, error) {
	known, err := newCatalog(parts.Tools, parts.Sources, parts.Keep)
	if err != nil {
		return nil, err
	}
	return box{known, &road{Parts: parts, catalog: known, desk: newDesk()}}, nil
}

func (b box) Run(ctx context.Context, turn tools.Turn, calls []protocol.ToolCall) iter.Seq[*protocol.Message] {
	return func(yield func(*protocol.Message) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		wanted := true
		allowance := newAllowance(b.road.Parts, len(calls))
		var pending []chan *protocol.Message
		flush := func() {
			for _, next := range pending {
				if message := allowance.fit(<-next); wanted && !yield(message) {
					wanted = false
					cancel()
				}
			}
			pending = nil
		}
		batch := newLane(b.road)
		for _, call := range calls {
			finish, alone := batch.admit(ctx, turn, call)
			if alone {
				flush() // what came before a change is on record before it is made
			}
			next := make(chan *protocol.Message, 1)
			pending = append(pending, next)
			go func() { next <- message(call, finish()) }()
			if alone {
				flush()
			}
		}
		flush()
	}
}

func message(call protocol.ToolCall, result tools.Result) *protocol.Message {
	return &protocol.Message{
		Role: protocol.RoleTool, CallID: call.ID, Text: result.Text, Failed: result.Failed,
		Topic: result.Topic, Images: result.Images, Paths: result.Paths,
	}
}
