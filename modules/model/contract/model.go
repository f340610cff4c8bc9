// Package model hides how each provider's wire, errors, retries and prices differ.
package model

import (
	"context"
	"errors"

	"github.com/lintel/lintel/contracts/protocol"
)

// Open gives one thread its model; an empty name means the one in the settings. Settings that name
// no usable model give a *protocol.Error with CodeInvalid, which says how to set one.
type Open func(ctx context.Context, name string) (Model, error)

// ErrOverflow matches the error of a request that does not fit the model's window.
var ErrOverflow = errors.New("the conversation does not fit the model's context window")

// Model answers one thread's requests, one at a time.
type Model interface {
	Info() protocol.Model
	// Stream sends the request, retries passing faults within a bound, and returns the whole reply.
	// It calls observe on the calling goroutine as the reply arrives. An interrupt gives ctx's error;
	// any other error holds a *protocol.Error, whose message is one line and has no key in it.
	Stream(ctx context.Context, req Request, observe func(Progress)) (Reply, error)
	// Warm gets a connection ready for a request that starts like req. It returns at once.
	Warm(req Request)
	// Compact has the provider shrink the history by its own means, or gives errors.ErrUnsupported.
	// The reply's message stands for the whole history, and only its Native is set.
	Compact(ctx context.Context, req Request) (Reply, error)
	// Encode gives the body of the HTTP request that Stream would send, and sends nothing.
	Encode(req Request) ([]byte, error)
	Close() error
}

// Request is all that the model sees in one step.
type Request struct {
	ThreadID string
	System   string
	Tools    []protocol.ToolSpec
	History  []*protocol.Message
	// Effort is protocol.Setup's, or empty for the provider's default.
	Effort string
	// OutputSchema is a JSON Schema that a reply without calls should fit. Not every server can enforce
	// it, so the caller also asks for it in the History, in a notice that ends with the schema.
	OutputSchema protocol.JSON
	// NoCalls asks for text alone, and keeps the cached prefix.
	NoCalls bool
	// MaxOutput bounds the reply's tokens if it is not 0.
	MaxOutput int
}

// Progress is one piece of a reply that is still arriving. At most one field is set: with none, a
// tool call is arriving.
type Progress struct {
	Text      string
	Reasoning string
	// Search is the query of a web search that the provider has run.
	Search string
	// Retry says that all progress so far is void and that another attempt follows.
	Retry *protocol.Retrying
}

// Reply is a finished answer.
type Reply struct {
	// Message is valid UTF-8 and fit for a history: each call has an id of its own.
	Message *protocol.Message
	Usage   protocol.Usage
	// Cut says that the model ran out of output tokens.
	Cut bool
}
