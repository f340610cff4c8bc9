package adapters_test

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"sync"

	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

// world is a made-up internet. Its addresses are labels: it connects only to the test's own listeners.
type world struct {
	names  map[string]string // to addresses
	routes map[string]string // from address:port to a listener
	relay  *url.URL
	roots  *x509.CertPool

	mu     sync.Mutex
	events []string
}

func (w *world) log(format string, args ...any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.events = append(w.events, fmt.Sprintf(format, args...))
}

func (w *world) resolve(_ context.Context, _, host string) ([]netip.Addr, error) {
	w.log("resolve %s", host)
	if address, err := netip.ParseAddr(w.names[host]); err == nil {
		return []netip.Addr{address}, nil
	}
	return nil, errors.New("no such host")
}

func (w *world) dial(_ context.Context, network, address string) (net.Conn, error) {
	w.log("dial %s", address)
	if w.routes[address] == "" {
		return nil, errors.New("no route")
	}
	return net.Dial(network, w.routes[address])
}

// saw compares the events since the last call.
func (m *machine) saw(want ...string) {
	m.Helper()
	m.world.mu.Lock()
	defer m.world.mu.Unlock()
	if !slices.Equal(m.world.events, want) {
		m.Errorf("the world saw %q, want %q", m.world.events, want)
	}
	m.world.events = nil
}

// online serves HTTP and HTTPS as example.com, and has the user permit some hosts.
func (m *machine) online(permitted ...string) *machine {
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.world.log("%s%s %s", r.Host, r.URL, r.Header.Get("Authorization"))
		if r.URL.Path == "/away" {
			http.Redirect(w, r, "http://other.test/", http.StatusFound)
		}
		fmt.Fprint(w, "served")
	})
	plain, secure := httptest.NewServer(handler), httptest.NewUnstartedServer(handler)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0) // some tests refuse its certificate
	secure.StartTLS()
	m.Cleanup(plain.Close)
	m.Cleanup(secure.Close)
	m.world.roots = x509.NewCertPool()
	m.world.roots.AddCert(secure.Certificate())
	m.world.names = map[string]string{"example.com": "192.0.2.1", "other.test": "192.0.2.1", "inner.test": "127.0.0.1", "link.test": "fe80::7"}
	at := plain.Listener.Addr().String()
	m.world.routes = map[string]string{"192.0.2.1:80": at, "192.0.2.1:443": secure.Listener.Addr().String(), "127.0.0.1:80": at, "127.0.0.1:47615": at}
	m.scope.Permit = func(ctx context.Context, host string, port int) error {
		if ctx.Value(sandbox.Allowed{}) != nil && host != "forbidden.test" {
			return nil
		}
		if m.world.log("permit %s:%d", host, port); slices.Contains(permitted, host) {
			return nil
		}
		return errors.New("the user said no")
	}
	must(m, os.MkdirAll(m.scope.Home, 0o700))
	return m
}

// fetch is a client that speaks to the sandbox's proxy in the given scheme, or with "direct" to none.
func fetch(scheme, address string) error {
	proxy, err := url.Parse(os.Getenv("HTTPS_PROXY"))
	if err != nil {
		return err
	}
	if proxy.Scheme = scheme; scheme == "direct" {
		proxy = nil
	}
	response, err := (&http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(proxy)}}).Get(address)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if _, err := io.Copy(os.Stdout, response.Body); err != nil || response.StatusCode != http.StatusOK {
		return fmt.Errorf("status %d: %w", response.StatusCode, err)
	}
	return nil
}
