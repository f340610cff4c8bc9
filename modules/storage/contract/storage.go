// Package storage is how threads survive: one append-only log each, the only source of truth.
package storage

import (
	"time"

	"github.com/lintel/lintel/contracts/protocol"
)

// Version is the format of the logs that this release writes.
const Version = 1

// Store holds the threads of one user.
type Store interface {
	// Create starts a thread's log with its header.
	Create(header Header) (Log, error)
}

// Log is one thread's open log. It is safe for concurrent use.
type Log interface {
	Path() string
	// Append returns once the record would survive the death of this process.
	Append(record Record) error
	// Sync returns once every record would survive the death of this machine.
	Sync() error
	Close() error
}

// Record is one line of a log. Exactly one of the pointers is set.
type Record struct {
	Time   time.Time `json:"time"`
	TurnID string    `json:"turnId,omitempty"`

	Header *Header `json:"header,omitempty"`
	// Turn is written when a turn starts and when it ends.
	Turn *protocol.Turn `json:"turn,omitempty"`
	// Message joins the history that the model sees.
	Message *protocol.Message `json:"message,omitempty"`
	// Item is complete, as clients saw it.
	Item *protocol.Item `json:"item,omitempty"`
}

// Header is a log's first record: all that is fixed for the thread.
type Header struct {
	Version int                 `json:"version"`
	Thread  protocol.Thread     `json:"thread"`
	System  string              `json:"system"`
	Tools   []protocol.ToolSpec `json:"tools"`
}
