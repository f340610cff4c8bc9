// Package acp serves an editor over the Agent Client Protocol, version 1.
package acp

import (
	"context"
	"io"

	"github.com/lintel/lintel/contracts/protocol"
)

// Serve answers an editor until it hangs up or ctx ends. Each of its sessions is a thread, with a client
// of its own from connect.
type Serve func(ctx context.Context, connect func() protocol.Client, editor Editor) error

// Editor is the other end of the connection.
type Editor struct {
	In  io.Reader
	Out io.Writer
	// Opening is what a new session starts with, before the editor has its say.
	Opening protocol.Opening
}
