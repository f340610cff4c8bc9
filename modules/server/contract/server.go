// Package server shares one engine among many clients: it says who owns a running turn, and lets a
// client that was away catch up.
package server

import (
	"context"

	"github.com/lintel/lintel/contracts/protocol"
)

// Hub stands between the engine and all its clients, in this process and on sockets.
type Hub interface {
	// Connect admits a client. An earlier connection with the same ClientID ends.
	Connect(protocol.InitializeParams) Conn
	// Idle reports whether no client is connected and no thread is open.
	Idle() bool
	// Close ends every connection and leaves every thread. The engine is its owner's to close, first if
	// clients are to hear how their turns end.
	Close() error
}

// Conn is one client's connection. In this process it is used as a protocol.Client, whose Close leaves
// its threads for good. A socket uses the other methods.
type Conn interface {
	protocol.Client
	// Perform runs a request. The events that follow from an opened thread or a started turn wait until
	// reply has returned. The result points to the operation's result type.
	Perform(ctx context.Context, request Request, reply func(result any, err error))
	// Stream passes events to send as they fall due, never at the same time as a reply, until either fails.
	Stream(ctx context.Context, send func([]protocol.Event) error) error
	// Drop ends a connection whose client may come back.
	Drop()
}

// Request is an operation as it comes off a socket.
type Request struct {
	// Key is the same for a request that is sent again, and for no other of that client.
	Key    string
	Method string
	// Params has the operation's type of parameters.
	Params any
}
