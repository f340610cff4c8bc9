// Package acp serves an editor over the Agent Client Protocol, version 1.
package acp

import (
	"io"

	"github.com/lintel/lintel/contracts/protocol"
)

// Editor is the other end of the connection.
type Editor struct {
	In  io.Reader
	Out io.Writer
	// Opening is what each session, new or loaded, is opened with.
	Opening protocol.Opening
}
