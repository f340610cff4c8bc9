package adapters

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/lintel/lintel/modules/sandbox/domain"
)

const (
	maxConnections = 512 // for each listener
	maxRefusals    = 32
	whyCommand     = "command"
)

// proxy is the door to the uplink for confined commands. It speaks HTTP and SOCKS5 on one port.
type proxy struct {
	uplink *uplink

	mu        sync.Mutex
	password  string     // set where other programs share the loopback
	authority *authority // set if there are credentials to broker
	refusals  []string   // the latest
	refused   int        // how many there ever were
}

// open listens inside the sandbox, and gives the variables that lead programs there.
func (p *proxy) open(inside network, l *layout) (listeners []net.Listener, variables []string, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.uplink.hosts.Brokered) > 0 {
		if p.authority == nil {
			if p.authority, err = newAuthority(p.uplink.hosts.Brokered); err != nil {
				return nil, nil, fmt.Errorf("make the broker's certificate: %w", err)
			}
		}
		if variables, err = p.authority.variables(l, p.uplink.hosts.Brokered); err != nil {
			return nil, nil, err
		}
	}
	if !inside.shared() {
		for _, target := range p.uplink.hosts.HostPorts() {
			if listener, err := inside.listen(target.Port); err == nil { // else only the proxy leads there
				listeners = append(listeners, listener)
				go p.accept(listener, func(client net.Conn) { p.tunnel(client, target, func(error) {}) })
			}
		}
	}
	listener, err := inside.listen(0)
	if err != nil {
		return listeners, nil, fmt.Errorf("open the proxy: %w", err)
	}
	address := loopback(portOf(listener))
	if inside.shared() {
		p.password = rand.Text()
		address = proxyUser + ":" + p.password + "@" + address
	}
	go p.accept(listener, p.serve)
	for _, name := range []string{"HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy", "npm_config_proxy", "npm_config_https_proxy"} {
		variables = append(variables, name+"=http://"+address)
	}
	const direct = "localhost,127.0.0.1,::1,0.0.0.0"
	// ALL_PROXY is HTTP too: some clients refuse to start at the sight of a SOCKS address.
	return append(listeners, listener), append(variables, "ALL_PROXY=http://"+address, "all_proxy=http://"+address,
		"NO_PROXY="+direct, "no_proxy="+direct, "NODE_USE_ENV_PROXY=1"), nil
}

const proxyUser = "lintel"

func portOf(listener net.Listener) int { return listener.Addr().(*net.TCPAddr).Port }

// accept serves until the listener is closed. Its connections end with the thread at the latest.
func (p *proxy) accept(listener net.Listener, serve func(net.Conn)) {
	slots := make(chan struct{}, maxConnections)
	for {
		slots <- struct{}{}
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil { // out of descriptors, for now
			<-slots
			time.Sleep(100 * time.Millisecond)
			continue
		}
		go func() {
			defer context.AfterFunc(p.uplink.life, func() { conn.Close() })()
			serve(conn)
			conn.Close()
			<-slots
		}()
	}
}

func (p *proxy) serve(conn net.Conn) {
	client := peek(conn)
	if first, err := client.reader.Peek(1); err != nil {
		return
	} else if first[0] == socksVersion {
		p.serveSocks(client)
	} else {
		p.serveHTTP(client, p.handle)
	}
}

// tunnel joins a client to a target, after answer has told it the outcome.
func (p *proxy) tunnel(client net.Conn, target domain.Target, answer func(error)) {
	if p.brokers("https", target) {
		answer(nil)
		p.intercept(client, target)
		return
	}
	// A question about a client that has left is withdrawn.
	ctx, cancel := context.WithCancel(p.uplink.life)
	defer cancel()
	watched, looked := peek(client), make(chan struct{})
	go func() {
		defer close(looked)
		if _, err := watched.reader.Peek(1); err != nil && !p.uplink.hosts.Allow(target) {
			cancel()
		}
	}()
	server, err := p.uplink.connect(ctx, target, whyCommand)
	p.note(err)
	if answer(err); err == nil {
		splice(client, after{looked, watched}, server)
	}
}

// after is a reader that is not to be touched until a channel is closed.
type after struct {
	ready <-chan struct{}
	io.Reader
}

func (a after) Read(p []byte) (int, error) {
	<-a.ready
	return a.Reader.Read(p)
}

func (p *proxy) note(err error) (refused bool) {
	reason, refused := errors.AsType[refusal](err)
	if refused {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.refusals = append(p.refusals[max(0, len(p.refusals)+1-maxRefusals):], reason.Error())
		p.refused++
	}
	return refused
}

// refusalsFromNow gives a function that lists what has been refused since.
func (p *proxy) refusalsFromNow() func() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	before := p.refused
	return func() []string {
		p.mu.Lock()
		defer p.mu.Unlock()
		return slices.Compact(slices.Sorted(slices.Values(p.refusals[max(0, len(p.refusals)-(p.refused-before)):])))
	}
}

// splice copies both ways until the server has no more to say, and closes it. Each side may finish first.
func splice(client net.Conn, from io.Reader, server net.Conn) {
	defer server.Close()
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		if _, err := io.Copy(server, from); err != nil || closeWrite(server) != nil {
			server.Close()
		}
	}()
	if _, err := io.Copy(client, server); err == nil && closeWrite(client) == nil {
		<-sent
	}
}

func closeWrite(conn net.Conn) error {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return errors.ErrUnsupported
}

// peeked is a connection of which some bytes have been read ahead.
type peeked struct {
	net.Conn
	reader *bufio.Reader
}

func peek(conn net.Conn) peeked { return peeked{conn, bufio.NewReader(conn)} }

func (c peeked) Read(p []byte) (int, error) { return c.reader.Read(p) }
func (c peeked) CloseWrite() error          { return closeWrite(c.Conn) }
