// Package agent decides what happens next in a thread: operations come in, events go out.
package agent

import (
	"context"

	"github.com/lintel/lintel/contracts/protocol"
	checkpoint "github.com/lintel/lintel/modules/checkpoint/contract"
	compact "github.com/lintel/lintel/modules/compact/contract"
	model "github.com/lintel/lintel/modules/model/contract"
	prompt "github.com/lintel/lintel/modules/prompt/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// Engine runs threads for any number of clients. A thread stays open while it has a client or a turn.
type Engine interface {
	Connect() protocol.Client
	// Close interrupts every turn, waits for it, and releases every thread.
	Close() error
}

// Equip gathers the parts for a thread in one folder, and fills in what its Setup lacks from that
// folder's settings. The parts reach the thread's clients through host, also between turns, and learn
// the setup that is in force from current. The context is that of the operation that opens the thread.
type Equip func(ctx context.Context, thread *protocol.Thread, host tools.Turn, current func() protocol.Setup) (Kit, error)

// Kit is the parts that a thread works with in one folder.
type Kit struct {
	// Model is the one that the thread's Setup names; Models opens any other.
	Model  model.Model
	Models model.Open
	// Usual is the setup that the folder's settings give a new thread.
	Usual protocol.Setup
	// MaxCost is the thread's spending limit in US dollars, or 0.
	MaxCost     float64
	Prompt      prompt.Compose
	Tools       tools.Box
	Compactor   compact.New
	Checkpoints checkpoint.Store
	// Present fails if the folder has gone, which ends a turn before its next step.
	Present func() error
	// Admit, if set, sees each prompt first. It returns messages that go before the prompt, or the reason
	// why the model must not get it.
	Admit func(ctx context.Context, turn tools.Turn, prompt string) ([]*protocol.Message, error)
	// Stop, if set, sees the last message of a turn that is otherwise done, and may send the model back
	// with a reason, up to three times. Again says that it has done so in this turn.
	Stop func(ctx context.Context, turn tools.Turn, last string, again bool) (reason string)
	// Gather, if set, gives the news from the thread's subagents, before each step. With wait, the turn is
	// otherwise done: it returns once none of them works any more, or one needs an answer, or the user has
	// spoken, and the turn goes on unless there is no news.
	Gather func(ctx context.Context, wait bool) (news string)
	// Rewound, if set, hears of the turns that have left the conversation or, in a redo, have come back.
	Rewound func(turnIDs []string, redo bool)
	// Settle is the architecture gate's word on a turn that is about to end.
	Settle func(context.Context, tools.Turn) protocol.ArchitectureCheck
	// Handlers perform further operations whose parameters have this thread's ThreadID.
	Handlers []protocol.Handler
	// Close ends the thread's processes.
	Close func() error
}

// Steered is the key of a value in a turn's context: a <-chan struct{} that yields when the user's input
// waits for the model's next step. A tool that only waits should then return.
type Steered struct{}

// LoadImage gives the picture that an input names. A relative path starts from dir.
type LoadImage func(dir string, input protocol.Input) (protocol.Image, error)
