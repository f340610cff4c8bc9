package client

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/coder/websocket"

	"github.com/lintel/lintel/contracts/protocol"
)

// link carries whole messages. Its close may be called at any time, and more than once.
type link interface {
	read() ([]byte, error)
	write(message []byte) error
	close()
}

// dialer makes a link, again after one has dropped. A *protocol.Error says that trying again is no use.
type dialer func(ctx context.Context, again bool) (link, error)

var errHungUp = errors.New("the server hung up")

// Dial connects to a running server at unix://PATH, ws://HOST:PORT/rpc?token=TOKEN or the like with wss.
// With ssh://[USER@]HOST[:PORT]/FOLDER it runs the user's ssh, and starts a daemon on that host if need be.
func Dial(ctx context.Context, address string, options Options) (*Client, error) {
	if path, ok := strings.CutPrefix(address, "unix://"); ok {
		return connect(ctx, unixSocket(path), false, options)
	}
	// The address stays out of errors, since it may hold a token.
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" {
		u = &url.URL{}
	}
	var dial dialer
	switch u.Scheme {
	case "ws", "wss":
		dial, err = webSocket(u, options.Token)
	case "ssh":
		dial, options.Cwd, err = secureShell(u, address)
	default:
		err = protocol.Errorf(protocol.CodeInvalid, "a server's address must be unix://PATH, ws://HOST:PORT or ssh://HOST/FOLDER")
	}
	if err != nil {
		return nil, err
	}
	return connect(ctx, dial, false, options)
}

// stream is a link with one message on each line.
type stream struct {
	in  *bufio.Reader
	out io.WriteCloser
}

func (s stream) read() ([]byte, error) {
	line, err := s.in.ReadBytes('\n')
	if errors.Is(err, io.EOF) {
		err = errHungUp
	}
	return line, err
}

func (s stream) write(message []byte) error {
	_, err := s.out.Write(message)
	return err
}

func (s stream) close() { _ = s.out.Close() }

func unixSocket(path string) dialer {
	return func(ctx context.Context, _ bool) (link, error) {
		socket, err := new(net.Dialer).DialContext(ctx, "unix", path)
		if err != nil {
			return nil, fmt.Errorf("no server answers (`lintel app-server --listen unix://` starts one): %w", err)
		}
		return stream{bufio.NewReader(socket), socket}, nil
	}
}

type frames struct{ socket *websocket.Conn }

func (f frames) read() ([]byte, error) {
	_, message, err := f.socket.Read(context.Background())
	if errors.Is(err, io.EOF) {
		err = errHungUp
	}
	return message, err
}

func (f frames) write(message []byte) error {
	return f.socket.Write(context.Background(), websocket.MessageText, message)
}

func (f frames) close() { _ = f.socket.CloseNow() }

func webSocket(u *url.URL, token string) (dialer, error) {
	if host := u.Hostname(); u.Scheme == "ws" && host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return nil, protocol.Errorf(protocol.CodeInvalid, "ws:// is not encrypted, so it is for loopback only; reach %s with wss:// or ssh://", host)
	}
	options := &websocket.DialOptions{
		HTTPHeader: http.Header{"Authorization": {"Bearer " + cmp.Or(u.Query().Get("token"), token)}},
		HTTPClient: &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}
	address := (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: cmp.Or(strings.TrimSuffix(u.Path, "/"), "/rpc")}).String()
	return func(ctx context.Context, _ bool) (link, error) {
		socket, response, err := websocket.Dial(ctx, address, options) //nolint:bodyclose // Dial closes it
		if response != nil && response.StatusCode == http.StatusUnauthorized {
			return nil, protocol.Errorf(protocol.CodeInvalid, "%s refuses the token; use the address that the server printed", address)
		} else if err != nil {
			return nil, fmt.Errorf("connect to %s: %w", address, err)
		}
		socket.SetReadLimit(-1)
		return frames{socket}, nil
	}, nil
}
