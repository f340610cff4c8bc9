// Package adapters carries the Agent Client Protocol between an editor's pipes and the engine's clients.
package adapters

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	wire "github.com/coder/acp-go-sdk"

	"github.com/lintel/lintel/contracts/protocol"
	acp "github.com/lintel/lintel/modules/acp/contract"
)

// The codes of JSON-RPC errors.
const (
	notJSON       = -32700
	notRequest    = -32600
	invalidParams = -32602
	internal      = -32603
	notFound      = -32002
)

// Serve answers an editor until it hangs up or ctx ends. Each of its sessions is a thread, with a client
// of its own from connect.
func Serve(ctx context.Context, connect func() protocol.Client, editor acp.Editor) error {
	a := &agent{connect: connect, opening: editor.Opening, sessions: map[wire.SessionId]*session{}}
	// A write to an editor that has crashed would otherwise kill the program before it has closed its threads.
	brokenPipe := make(chan os.Signal, 1)
	signal.Notify(brokenPipe, syscall.SIGPIPE)
	defer signal.Stop(brokenPipe)
	out := &sharedWriter{to: editor.Out}
	messages, feed := io.Pipe()
	a.editor = wire.NewAgentSideConnection(a, out, messages)
	a.editor.SetLogger(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})))
	hungUp := make(chan error, 1)
	go func() { hungUp <- copyMessages(feed, editor.In, out) }()
	var err error
	select {
	case err = <-hungUp:
	case <-ctx.Done():
	}
	return errors.Join(err, feed.Close(), a.closeAll())
}

// refusal puts the cause in the message, which is the part that editors show.
func refusal(err error) error {
	if err == nil {
		return nil
	}
	code := internal
	if errors.Is(err, protocol.CodeInvalid) {
		code = invalidParams
	} else if errors.Is(err, protocol.CodeNotFound) {
		code = notFound
	}
	return wire.NewRequestError(code, err.Error(), nil)
}
