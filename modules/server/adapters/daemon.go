package adapters

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
)

// TokenVariable may hold the token of a WebSocket server, for the server and for its clients.
const TokenVariable = "LINTEL_SERVER_TOKEN"

// Listen serves a unix:// or ws:// address, and says so on log, until ctx ends. It then calls stop, which
// must close the hub, and sends the events that are left.
func (s *Server) Listen(ctx context.Context, address string, log io.Writer, stop func() error) error {
	listener, serve, shown, err := s.listen(address)
	if err != nil {
		return errors.Join(err, stop())
	}
	fmt.Fprintf(log, "lintel: process %d listens on %s\n", os.Getpid(), shown)
	failed := make(chan error, 1)
	go func() { failed <- serve(listener) }()
	select {
	case <-ctx.Done():
	case err = <-failed:
	}
	err = errors.Join(err, listener.Close(), stop())
	within(grace, s.open.Lock)
	return err
}

func (s *Server) listen(address string) (listener net.Listener, serve func(net.Listener) error, shown string, err error) {
	if path, ok := strings.CutPrefix(address, "unix://"); ok {
		path = cmp.Or(path, Socket(s.home))
		listener, err = listenPrivately(path)
		return listener, s.accept, "unix://" + path, err
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "ws" || u.Port() == "" {
		return nil, nil, "", protocol.Errorf(protocol.CodeInvalid, "cannot listen on %q: give stdio://, unix://PATH or ws://127.0.0.1:PORT", address)
	}
	if !loopback(u.Hostname()) {
		return nil, nil, "", protocol.Errorf(protocol.CodeInvalid, "cannot listen on %s: ws:// is not encrypted, so it is for loopback only; from another machine, use --remote ssh://", u.Host)
	}
	if listener, err = net.Listen("tcp", u.Host); err != nil {
		return nil, nil, "", err
	}
	shown = "ws://" + listener.Addr().String() + "/rpc"
	token := os.Getenv(TokenVariable)
	if token == "" {
		token = rand.Text()
		shown += "?token=" + token
	}
	mux := http.NewServeMux()
	mux.Handle("/rpc", s.RPC())
	mux.Handle("/{$}", s.RPC()) // where Codex's clients connect
	web := &http.Server{Handler: door(token, mux), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 10 * time.Second}
	return listener, web.Serve, shown, nil
}

func (s *Server) accept(listener net.Listener) error {
	for {
		socket, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return err
		} else if err != nil {
			time.Sleep(100 * time.Millisecond) // out of descriptors, which is no reason to end the turns
			continue
		}
		go s.serve(context.Background(), newLines(socket, socket), func() { _ = socket.Close() })
	}
}

// UntilIdle ends once the server has had no client and no open thread for a while.
func (s *Server) UntilIdle(ctx context.Context, while time.Duration) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		for since, seen := time.Now(), s.count.Load(); time.Since(since) < while && ctx.Err() == nil; {
			if time.Sleep(while / 10); !s.hub.Idle() || s.count.Load() != seen {
				since, seen = time.Now(), s.count.Load()
			}
		}
	}()
	return ctx
}
