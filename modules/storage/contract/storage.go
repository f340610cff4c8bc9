// Package storage is how threads survive and are found: one append-only log each, the only source of
// truth, and an index that can be thrown away.
package storage

import (
	"context"
	"iter"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
)

// Version is the format of the logs that this release writes.
const Version = 1

// Store holds the threads of one user. An unknown thread gives CodeNotFound, and a log of a newer
// version CodeInvalid. Reading never needs the writer's lock.
type Store interface {
	// Create starts a thread's log. That of an Ephemeral thread never reaches the disk, and can be read
	// through this Store until it is closed.
	Create(header Header) (Log, State, error)
	// Open makes this process the thread's one writer, or gives CodeConflict after a moment. Its cost follows
	// the live history, not the log.
	Open(id string) (Log, State, error)
	// Fork copies a thread, up to the end of a turn or else its present end, to a new one with this id.
	Fork(id, lastTurnID, newID string) error
	// Read gives a thread as it last was. Its turns are those of the present conversation, with their
	// items; one whose end is not in the log is in progress.
	Read(id string, turns bool) (protocol.Thread, error)
	// Turns gives a page of those turns, and decodes no item of the others. With the newest first, it reads
	// the log only as far back as the page goes.
	Turns(params protocol.ThreadTurnsListParams) (protocol.Page[protocol.Turn], error)
	// Records yields all the evidence, in order.
	Records(id string) iter.Seq2[Record, error]
	// List leaves out threads that have no turn, and subagents' threads.
	List(ctx context.Context, params protocol.ThreadListParams) (protocol.Page[protocol.Thread], error)
	// Delete removes a thread that no process has open, and the values that only it refers to.
	Delete(id string) error
}

// Log is one thread's open log. It is safe for concurrent use.
type Log interface {
	// Append returns once the record would survive the death of this process. If the disk refuses it, a
	// Rewrite has no effect; any other record keeps its place and is written before the next one, so there is
	// no need to repeat it. Repeating a Message at once does no harm.
	Append(record Record) error
	// Rewind appends a Rewrite that makes the conversation what it was at the end of a turn, which may
	// be one that an earlier Rewind took back, or at the thread's start if turnID is empty.
	Rewind(turnID string) (State, error)
	// Sync returns once every record would survive the death of this machine.
	Sync() error
	Close() error
}

// State is all that is needed to go on with a thread.
type State struct {
	// Header has the Thread as it last was, with its Path and TokenUsage.
	Header
	History []*protocol.Message
	// Counted is how many messages of History the last reply's usage covers; 0 after a Rewrite. A reply is
	// a Step without Error, Extra or NoCalls.
	Counted int
	// Replied is the time of the last reply, and Model its model.
	Replied time.Time
	Model   string
	// Unfinished is a turn whose end is not in the log.
	Unfinished *protocol.Turn
}

// Record is one line of a log. Exactly one of the pointers is set.
type Record struct {
	Time   time.Time `json:"time"`
	TurnID string    `json:"turnId,omitempty"`

	Header *Header `json:"header,omitempty"`
	// Thread is written when its name, preview, setup or Archived changes.
	Thread *protocol.Thread `json:"thread,omitempty"`
	// Turn is written when a turn starts and when it ends.
	Turn *protocol.Turn `json:"turn,omitempty"`
	// Message joins the history that the model sees.
	Message *protocol.Message `json:"message,omitempty"`
	Rewrite *Rewrite          `json:"rewrite,omitempty"`
	Step    *Step             `json:"step,omitempty"`
	// Item is complete, as clients saw it.
	Item   *protocol.Item   `json:"item,omitempty"`
	Judged *protocol.Judged `json:"judged,omitempty"`
}

// Header is a log's first record: all that is fixed for the thread. In the records of a fork, it
// and the copied turns are the original's, and a Thread record with the new id follows them.
type Header struct {
	Version int                 `json:"version"`
	Thread  protocol.Thread     `json:"thread"`
	System  string              `json:"system"`
	Tools   []protocol.ToolSpec `json:"tools"`
}

// Rewrite replaces the history that the model sees.
type Rewrite struct {
	Reason string `json:"reason"`
	// History is stored as references where the log has those very messages already.
	History []*protocol.Message `json:"history"`
	// RewoundTo is what Rewind was given. Only Rewind sets it.
	RewoundTo *string `json:"rewoundTo,omitempty"`
}

// Step is one call of the model, written when it has ended: after its reply's Message, if it has one.
type Step struct {
	// Its request was the header, the first Sent messages of the history, then Extra, and these options.
	Sent         int                 `json:"sent"`
	Extra        []*protocol.Message `json:"extra,omitempty"`
	Model        string              `json:"model"`
	Effort       string              `json:"effort,omitempty"`
	OutputSchema protocol.JSON       `json:"outputSchema,omitempty"`
	NoCalls      bool                `json:"noCalls,omitempty"`
	MaxOutput    int                 `json:"maxOutput,omitempty"`

	DurationMs int64          `json:"durationMs"`
	Usage      protocol.Usage `json:"usage"`
	Error      string         `json:"error,omitempty"`
	// Thread is the thread's TokenUsage after this step.
	Thread protocol.TokenUsage `json:"thread"`
}
