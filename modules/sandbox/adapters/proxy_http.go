package adapters

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"sync"

	"github.com/lintel/lintel/modules/sandbox/domain"
)

// serveHTTP answers the requests on one connection, and returns when it is closed.
func (p *proxy) serveHTTP(conn net.Conn, handler http.HandlerFunc) {
	server := http.Server{
		Handler: handler, ErrorLog: log.New(io.Discard, "", 0), ReadHeaderTimeout: dialTimeout,
		BaseContext: func(net.Listener) context.Context { return p.uplink.life },
	}
	_ = server.Serve(&single{Conn: conn, closed: make(chan struct{})}) // it ends when there is no second connection
}

// single is a connection, and the listener that offers only it.
type single struct {
	net.Conn
	taken  bool
	once   sync.Once
	closed chan struct{}
}

func (s *single) Accept() (net.Conn, error) {
	if s.taken {
		<-s.closed
		return nil, net.ErrClosed
	}
	s.taken = true
	return s, nil
}

func (s *single) Addr() net.Addr    { return s.LocalAddr() }
func (s *single) CloseWrite() error { return closeWrite(s.Conn) }

func (s *single) Close() error {
	defer s.once.Do(func() { close(s.closed) })
	return s.Conn.Close()
}

func (p *proxy) handle(w http.ResponseWriter, r *http.Request) {
	if p.password != "" && subtle.ConstantTimeCompare([]byte(r.Header.Get("Proxy-Authorization")), []byte(basic(proxyUser, p.password))) != 1 {
		w.Header().Set("Proxy-Authenticate", `Basic realm="lintel"`)
		w.WriteHeader(http.StatusProxyAuthRequired)
		return
	}
	port := 443
	if r.URL.Scheme == "http" {
		port = 80
	}
	target, err := domain.ParseTarget(r.URL.Host, port)
	switch {
	case err != nil:
		http.Error(w, "This is Lintel's proxy, and "+err.Error(), http.StatusBadRequest)
	case r.Method != http.MethodConnect:
		p.relayRequest(w, r, r.URL.Scheme, target)
	default:
		conn, buffered, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer conn.Close()
		p.tunnel(peeked{conn, buffered.Reader}, target, func(err error) {
			if err == nil {
				fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\n")
			} else {
				fmt.Fprintf(conn, "HTTP/1.1 %d %s\r\nConnection: close\r\n\r\n%v\n", statusFor(err), http.StatusText(statusFor(err)), err)
			}
		})
	}
}

func statusFor(err error) int {
	if _, refused := errors.AsType[refusal](err); refused {
		return http.StatusForbidden
	}
	return http.StatusBadGateway
}

// relayRequest sends a request to target and nowhere else, whatever host it names itself.
func (p *proxy) relayRequest(w http.ResponseWriter, r *http.Request, scheme string, target domain.Target) {
	why := whyCommand
	if p.brokers(scheme, target) {
		if why += ", with a credential"; r.Method == http.MethodTrace { // its answer is the request
			http.Error(w, "TRACE would show the credential", http.StatusMethodNotAllowed)
			return
		}
	}
	relay := httputil.ReverseProxy{
		Transport: p.uplink.transport(why), FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
		Rewrite: func(request *httputil.ProxyRequest) {
			out := request.Out
			out.URL.Scheme, out.URL.Host, out.URL.Opaque, out.URL.RawQuery = scheme, target.String(), "", r.URL.RawQuery
			if named, err := domain.ParseTarget(out.Host, target.Port); err != nil || named != target || target.Host == "localhost" {
				out.Host = ""
			}
			for _, credential := range p.uplink.hosts.Brokered {
				if credential.Scheme == scheme && credential.Target == target {
					out.Header.Set(credential.Header, credential.Value)
				}
			}
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			p.note(err)
			http.Error(w, "Lintel's proxy did not reach "+err.Error(), statusFor(err))
		},
	}
	relay.ServeHTTP(w, r)
}
