// Package script runs JavaScript that has no access of its own: the model's cells in code mode, and
// workflows. All that a script does, it asks its host for.
package script

import (
	"context"

	"github.com/lintel/lintel/contracts/protocol"
)

// Run runs a program to its end, and gives what it returned. When ctx ends, so does the program. The
// error says what it threw, or which limit it passed.
type Run func(ctx context.Context, program Program, host Host) (protocol.JSON, error)

// Program is a script with its surroundings.
type Program struct {
	// Source is the body of an async function.
	Source string `json:"source"`
	Kind   Kind   `json:"kind"`
	// Tools are those that it can list.
	Tools []protocol.ToolSpec `json:"tools,omitempty"`
	// Data is what earlier cells have stored, or a workflow's args.
	Data protocol.JSON `json:"data,omitempty"`
}

// Kind says which globals a program has.
type Kind string

// The kinds of Program.
const (
	Cell     Kind = "cell"
	Workflow Kind = "workflow" // it has neither a clock nor randomness
	Syntax   Kind = "syntax"   // it is compiled, and not run
)

// Host serves one program, from one goroutine. The program gets one reply at a time, and only when it has
// nothing left to do, so the order of the replies decides all that it does. An error ends it.
type Host interface {
	Take(Request) error
	// Next waits for the reply to some request.
	Next(ctx context.Context) (Reply, error)
}

// Request is something that a program asks for.
type Request struct {
	// ID counts from 1. It is 0 if no reply is wanted.
	ID   int           `json:"id,omitempty"`
	Op   string        `json:"op"`
	Name string        `json:"name,omitempty"`
	Data protocol.JSON `json:"data,omitempty"`
}

// Reply fulfils a request with a value, or rejects it with an error.
type Reply struct {
	ID    int           `json:"id"`
	Value protocol.JSON `json:"value,omitempty"`
	Error string        `json:"error,omitempty"`
}
