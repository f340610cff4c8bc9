// Package adapters carries the Agent Client Protocol between an editor's pipes and the engine's clients.
package adapters

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	wire "github.com/coder/acp-go-sdk"

	"github.com/lintel/lintel/contracts/protocol"
	acp "github.com/lintel/lintel/modules/acp/contract"
)

const (
	// maxMessage is the most that the library reads of one line. At a longer one it would hang up.
	maxMessage = 10 << 20
	// tooLong is the request that stands in for such a line.
	tooLong = "_lintel/too_long"
)

// Serve is an acp.Serve.
func Serve(ctx context.Context, connect func() protocol.Client, editor acp.Editor) error {
	a := &agent{connect: connect, opening: editor.Opening, sessions: map[wire.SessionId]*session{}}
	// A write to an editor that has crashed would otherwise kill the program before it has closed its threads.
	brokenPipe := make(chan os.Signal, 1)
	signal.Notify(brokenPipe, syscall.SIGPIPE)
	defer signal.Stop(brokenPipe)
	messages, feed := io.Pipe()
	a.editor = wire.NewAgentSideConnection(a, editor.Out, messages)
	a.editor.SetLogger(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})))
	hungUp := make(chan error, 1)
	go func() { hungUp <- copyMessages(feed, editor.In) }()
	var err error
	select {
	case err = <-hungUp:
	case <-ctx.Done():
	}
	return errors.Join(err, feed.Close(), a.closeAll())
}

func copyMessages(to io.Writer, from io.Reader) error {
	lines := bufio.NewReaderSize(from, maxMessage-1)
	for {
		line, err := lines.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			line = fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"method":%q}`+"\n", leadingID(line), tooLong)
			for errors.Is(err, bufio.ErrBufferFull) {
				_, err = lines.ReadSlice('\n')
			}
		}
		if _, closed := to.Write(line); closed != nil || errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("read from the editor: %w", err)
		}
	}
}

// leadingID finds the id in the start of a message, or gives null.
func leadingID(start []byte) json.RawMessage {
	members := json.NewDecoder(bytes.NewReader(start))
	for _, err := members.Token(); err == nil; {
		key, _ := members.Token()
		var value json.RawMessage
		if err = members.Decode(&value); err == nil && key == "id" {
			return value
		}
	}
	return json.RawMessage("null")
}

func (*agent) HandleExtensionMethod(_ context.Context, method string, _ json.RawMessage) (any, error) {
	if method == tooLong {
		return nil, refusal(protocol.Errorf(protocol.CodeInvalid, "a message may have %d MiB, with its images and files", maxMessage>>20))
	}
	return nil, wire.NewMethodNotFound(method)
}

// refusal puts the cause in the message, which is the part that editors show.
func refusal(err error) error {
	if err == nil {
		return nil
	}
	const invalidParams, notFound, internal = -32602, -32002, -32603
	code := internal
	if known, ok := errors.AsType[*protocol.Error](err); ok && known.Code == protocol.CodeInvalid {
		code = invalidParams
	} else if ok && known.Code == protocol.CodeNotFound {
		code = notFound
	}
	return wire.NewRequestError(code, err.Error(), nil)
}
