package adapters

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lintel/lintel/contracts/protocol"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

const (
	maxMessage = 16 << 20
	maxTail    = 1 << 10
)

// process is a server that speaks on its standard streams. Its methods take nil for a remote server.
type process struct {
	transport sdk.Transport
	gone      chan struct{}
	code      int
	tail      tail
}

// start runs the server unconfined, as the user's own programs are, but in the box's care: when ctx
// or Lintel ends, so does all that it started.
func (s *server) start(ctx context.Context) (*process, error) {
	if s.pool.Vet != nil {
		if err := s.pool.Vet(s.Entry); err != nil {
			return nil, err
		}
	}
	input, requests := net.Pipe()
	lines, output := io.Pipe()
	replies, messages := io.Pipe()
	feed := timedWriter{requests, seconds(s.ToolTimeout, defaultCall)}
	p := &process{transport: &sdk.IOTransport{Reader: replies, Writer: feed, MaxLineLength: -1}, gone: make(chan struct{})}
	command := sandbox.Command{
		Argv: append([]string{s.Command}, s.Args...), Dir: s.Cwd, Level: protocol.SandboxFullAccess,
		Input: input, Output: output, Stderr: &p.tail,
	}
	for name, value := range s.Env {
		command.Env = append(command.Env, name+"="+value)
	}
	go func() {
		messages.CloseWithError(p.sift(lines, messages))
		_, _ = io.Copy(io.Discard, lines) // so that the program is never stuck in a write
	}()
	running, err := s.pool.Box.Start(ctx, command)
	if err != nil {
		output.Close()
		input.Close()
		return nil, err
	}
	go func() {
		defer output.Close()
		defer close(p.gone)
		var err error
		if p.code, err = running.Wait(); err != nil {
			fmt.Fprintln(&p.tail, err)
		}
	}()
	return p, nil
}

// timedWriter bounds the wait for a server that has stopped reading, which no context can end.
type timedWriter struct {
	net.Conn
	limit time.Duration
}

func (w timedWriter) Write(data []byte) (int, error) {
	if err := w.SetWriteDeadline(time.Now().Add(w.limit)); err != nil {
		return 0, err
	}
	return w.Conn.Write(data)
}

// sift passes on the lines that are messages. Many servers also print banners and logs there.
func (p *process) sift(output io.Reader, messages io.Writer) error {
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, maxMessage)
	for lines.Scan() {
		line, to := bytes.TrimSpace(lines.Bytes()), messages
		if !bytes.Contains(line, []byte(`"jsonrpc"`)) || !json.Valid(line) {
			to = &p.tail
		}
		if _, err := fmt.Fprintf(to, "%s\n", line); err != nil {
			return err
		}
	}
	if lines.Err() != nil {
		return fmt.Errorf("a message is larger than %d MB", maxMessage>>20)
	}
	return nil
}

func (p *process) wait() {
	if p != nil {
		<-p.gone
	}
}

// exited allows for the moment between a broken pipe and the news of the exit.
func (p *process) exited() bool {
	select {
	case <-p.gone:
		return true
	case <-time.After(grace):
		return false
	}
}

// blame replaces a broken connection's error with the program's own last words, if it has exited.
func (p *process) blame(err error) error {
	if p == nil || !p.exited() {
		return err
	}
	return fmt.Errorf("it exited with code %d%s", p.code, strings.TrimSuffix(": "+p.tail.String(), ": "))
}

// tail keeps the last lines that were written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
	// torn says that the first line has lost its start. It is not shown, for half a secret is not redacted.
	torn bool
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.text = append(t.text, data...); len(t.text) > maxTail {
		t.text, t.torn = bytes.Clone(t.text[len(t.text)-maxTail:]), true
	}
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := string(t.text)
	if t.torn {
		_, text, _ = strings.Cut(text, "\n")
	}
	return strings.TrimSpace(text)
}
