package adapters

import (
	"context"
	"crypto/subtle"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/coder/websocket"

	"github.com/lintel/lintel/contracts/protocol"
)

// pingEvery is how often a client must show that it is still there.
const pingEvery = 30 * time.Second

// RPC is the handler for /rpc. It refuses pages of other origins, and nothing else: whoever mounts it
// checks the host and the secret first. A connection lasts no longer than its request's context.
func (s *Server) RPC() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		socket, err := websocket.Accept(w, r, nil)
		if err != nil {
			return // Accept has answered
		}
		socket.SetReadLimit(-1)
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		go func() {
			defer cancel()
			for alive(ctx, socket) {
			}
		}()
		s.serve(ctx, frames{ctx, socket}, func() { _ = socket.CloseNow() })
	})
}

func alive(ctx context.Context, socket *websocket.Conn) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pingEvery):
	}
	ctx, cancel := context.WithTimeout(ctx, 2*pingEvery)
	defer cancel()
	return socket.Ping(ctx) == nil
}

// frames is the transport with one message in each WebSocket message.
type frames struct {
	ctx    context.Context
	socket *websocket.Conn
}

func (f frames) read() ([]byte, error) {
	_, message, err := f.socket.Reader(f.ctx)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(message, protocol.MaxMessage+1))
	if err == nil && len(data) > protocol.MaxMessage {
		if _, err = io.Copy(io.Discard, message); err == nil {
			err = errTooLong
		}
	}
	return data, err
}

func (f frames) write(messages [][]byte) error {
	for _, message := range messages {
		if err := f.socket.Write(f.ctx, websocket.MessageText, message); err != nil {
			return err
		}
	}
	return nil
}

// door lets through the requests that name this machine and bear the token.
func door(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		switch {
		case !loopback((&url.URL{Host: r.Host}).Hostname()):
			http.Error(w, "this server answers only to a loopback address", http.StatusForbidden)
		case !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1:
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "send the server's token as Authorization: Bearer TOKEN", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func loopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }
