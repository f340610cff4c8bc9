// Package agent decides what happens next in a thread: operations come in, events go out.
package agent

import (
	"context"

	"github.com/lintel/lintel/contracts/protocol"
	model "github.com/lintel/lintel/modules/model/contract"
	prompt "github.com/lintel/lintel/modules/prompt/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// Engine runs threads for any number of clients.
type Engine interface {
	Connect() protocol.Client
	// Close interrupts every turn, waits for it, and releases every thread.
	Close() error
}

// Equip gathers the parts for one thread, and fills in what the client left out of it from the
// settings of its folder.
type Equip func(ctx context.Context, thread *protocol.Thread) (Kit, error)

// Kit is the parts that one thread works with.
type Kit struct {
	Model  model.Model
	Prompt prompt.Compose
	Tools  tools.Box
	// Settle is the architecture gate's word on a turn that is about to end.
	Settle func(context.Context, tools.Turn) protocol.ArchitectureCheck
	// Close ends the thread's processes.
	Close func() error
}
