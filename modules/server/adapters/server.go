// Package adapters serves a hub over JSON-RPC: on standard input and output, a Unix socket or WebSocket.
package adapters

import (
	"context"
	"crypto/rand"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	disk "github.com/lintel/lintel/modules/disk/contract"
	server "github.com/lintel/lintel/modules/server/contract"
	version "github.com/lintel/lintel/modules/version/contract"
)

// Server answers connections from one hub.
type Server struct {
	hub  server.Hub
	home string
	info protocol.InitializeResult

	count atomic.Int64
	open  sync.RWMutex // each connection on a socket holds it for reading
}

// New makes a server whose state folder is home, and whose working folder is dir.
func New(hub server.Hub, home, dir string) *Server {
	info := protocol.InitializeResult{UserAgent: "lintel/" + version.Running().Number, Protocol: protocol.Version, ServerID: rand.Text(), Host: Host(), Cwd: dir}
	return &Server{hub: hub, home: home, info: info}
}

// Host is this machine's name.
func Host() string {
	host, _ := os.Hostname() // it is only shown
	return host
}

// Stdio serves one client until it has no more to say, or ctx ends. It then calls stop, which must close
// the hub, and sends the events that are left.
func (s *Server) Stdio(ctx context.Context, in io.Reader, out io.Writer, stop func() error) error {
	// A client that vanishes must not kill the process before its commands are ended.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	c := s.connection(newLines(in, out))
	read := make(chan struct{})
	go func() {
		defer close(read)
		c.read()
	}()
	select {
	case <-read:
	case <-c.ctx.Done():
	case <-ctx.Done():
	}
	err := stop()
	if c.streaming.Load() {
		within(grace, func() { <-c.ctx.Done() })
	}
	return err
}

// serve runs a connection on a socket until either side ends it.
func (s *Server) serve(ctx context.Context, transport transport, hangUp func()) {
	s.open.RLock()
	defer s.open.RUnlock()
	c := s.connection(transport)
	defer c.cancel()
	defer context.AfterFunc(ctx, c.cancel)()
	context.AfterFunc(c.ctx, hangUp)
	if c.read(); c.conn != nil {
		c.conn.Drop()
	}
}

// grace bounds the wait for the last answers and events of a connection that is ending.
const grace = 2 * time.Second

func within(limit time.Duration, wait func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		wait()
	}()
	select {
	case <-done:
	case <-time.After(limit):
	}
}

// folder resolves the working folder that a client asks for.
func (s *Server) folder(cwd string) (string, error) {
	if cwd = disk.Expand(cwd); !filepath.IsAbs(cwd) {
		cwd = filepath.Join(s.info.Cwd, cwd)
	}
	if info, err := os.Stat(cwd); err != nil || !info.IsDir() {
		return "", protocol.Errorf(protocol.CodeInvalid, "there is no folder %s on %s", cwd, s.info.Host)
	}
	return filepath.EvalSymlinks(cwd)
}
