package adapters

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"time"

	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	"github.com/lintel/lintel/modules/sandbox/domain"
)

const dialTimeout = 30 * time.Second

// uplink is a thread's only way out: it permits, resolves, checks, connects and records.
type uplink struct {
	life    context.Context
	hosts   domain.Hosts
	invalid error // what is wrong with the settings
	permit  func(ctx context.Context, host string, port int) error
	record  *record
	thread  string

	resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial    func(ctx context.Context, network, address string) (net.Conn, error)
	relay   func(*http.Request) (*url.URL, error) // the user's own proxy
	tls     *tls.Config

	mu   sync.Mutex
	open map[*recorded]bool
}

func newUplink(life context.Context, scope sandbox.Scope) *uplink {
	u := &uplink{
		life: life, permit: scope.Permit, record: &record{home: scope.Home}, thread: scope.ThreadID,
		resolve: net.DefaultResolver.LookupNetIP, dial: new(net.Dialer).DialContext, relay: http.ProxyFromEnvironment,
	}
	u.hosts, u.invalid = domain.ParseHosts(scope.Settings)
	return u
}

// refusal is a connection that the rules or the user did not allow.
type refusal struct {
	target domain.Target
	reason error
}

func (r refusal) Error() string { return fmt.Sprintf("%s: %v", r.target, r.reason) }
func (r refusal) Unwrap() error { return r.reason }

func (u *uplink) allow(ctx context.Context, target domain.Target) error {
	switch {
	case u.invalid != nil:
		return u.invalid
	case u.life.Err() != nil:
		return errClosed
	case u.hosts.Allow(target):
		if ctx = context.WithValue(ctx, sandbox.Allowed{}, true); u.permit == nil {
			return nil
		}
	case u.permit == nil:
		return refusal{target, errors.New("the network is off")}
	}
	if err := u.permit(ctx, target.Host, target.Port); err != nil {
		return refusal{target, err}
	}
	return nil
}

// addresses are those of a permitted target that may be used. A name's permission covers public
// addresses only: whoever owns the name decides where it leads.
func (u *uplink) addresses(ctx context.Context, target domain.Target) (usable []netip.Addr, err error) {
	if address, err := netip.ParseAddr(target.Host); err == nil {
		return []netip.Addr{address}, nil
	}
	if target.Host == "localhost" {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	all, err := u.resolve(ctx, "ip", target.Host)
	if len(all) == 0 {
		return nil, fmt.Errorf("resolve %s: %w", target.Host, err)
	}
	for _, address := range all {
		if domain.Public(address) {
			usable = append(usable, address.Unmap())
		}
	}
	if len(usable) > 0 {
		return usable, nil
	}
	address := all[0].Unmap()
	err = errors.New("only a request for that address can be allowed")
	if address.IsLoopback() || address.IsGlobalUnicast() {
		err = u.allow(ctx, domain.Target{Host: address.String(), Port: target.Port})
	}
	if refused, ok := errors.AsType[refusal](err); ok {
		err = refused.reason
	}
	if err != nil {
		return nil, refusal{target, fmt.Errorf("it leads to %s, which is not public: %w", address, err)}
	}
	return []netip.Addr{address}, nil
}

// connect looks nothing up before it has permission, since a query for a name carries data too.
func (u *uplink) connect(ctx context.Context, target domain.Target, why string) (net.Conn, error) {
	if err := u.allow(ctx, target); err != nil {
		return nil, err
	}
	via, err := u.relay(&http.Request{URL: &url.URL{Scheme: "https", Host: target.String()}})
	if err != nil {
		return nil, err
	}
	addresses, err := u.addresses(ctx, target)
	// Behind a proxy, outside names often do not resolve at all.
	if _, refused := errors.AsType[refusal](err); refused || err != nil && via == nil {
		return nil, err
	}
	entry := &tally{record: u.record, Departure: Departure{Time: time.Now(), Host: target.String(), Why: why, Thread: u.thread}}
	if err := entry.begin(); err != nil {
		return nil, err
	}
	var conn net.Conn
	if via != nil {
		conn, err = u.tunnel(ctx, via, target)
	} else {
		conn, err = u.first(ctx, addresses, target.Port)
	}
	if err != nil {
		return nil, err
	}
	return u.track(conn, entry)
}

// first gives each address a share of the time, so that a dead route does not use it all.
func (u *uplink) first(ctx context.Context, addresses []netip.Addr, port int) (conn net.Conn, err error) {
	for _, address := range addresses {
		attempt, cancel := context.WithTimeout(ctx, max(dialTimeout/time.Duration(len(addresses)), 2*time.Second))
		conn, err = u.dial(attempt, "tcp", netip.AddrPortFrom(address, uint16(port)).String())
		if cancel(); err == nil {
			break
		}
	}
	return conn, err
}

func (u *uplink) tunnel(ctx context.Context, via *url.URL, target domain.Target) (net.Conn, error) {
	address, err := domain.ParseTarget(via.Host, 80)
	if err != nil || via.Scheme != "http" {
		return nil, errors.New("HTTPS_PROXY must be an http:// address for the sandbox to use it")
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	conn, err := u.dial(ctx, "tcp", address.String())
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: target.String()}, Host: target.String(), Header: http.Header{}}
	if via.User != nil {
		password, _ := via.User.Password()
		request.Header.Set("Proxy-Authorization", basic(via.User.Username(), password))
	}
	reader := bufio.NewReader(conn)
	var response *http.Response
	if err = request.Write(conn); err == nil {
		response, err = http.ReadResponse(reader, request) //nolint:bodyclose // its body is the tunnel
	}
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("it answered with status %d", response.StatusCode)
	}
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("reach %s through the proxy %s: %w", target, address, err)
	}
	return peeked{conn, reader}, nil
}

func basic(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

// recorded is a connection whose bytes are counted.
type recorded struct {
	net.Conn
	uplink *uplink
	entry  *tally
}

func (u *uplink) track(conn net.Conn, entry *tally) (net.Conn, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.life.Err() != nil {
		conn.Close()
		return nil, errClosed
	}
	if u.open == nil {
		u.open = map[*recorded]bool{}
	}
	r := &recorded{conn, u, entry}
	u.open[r] = true
	return r, nil
}

func (r *recorded) Read(p []byte) (int, error)  { return r.entry.read(r.Conn, p) }
func (r *recorded) Write(p []byte) (int, error) { return r.entry.write(r.Conn, p) }
func (r *recorded) CloseWrite() error           { return closeWrite(r.Conn) }

func (r *recorded) Close() error {
	err := errors.Join(r.Conn.Close(), r.entry.end())
	r.uplink.mu.Lock()
	defer r.uplink.mu.Unlock()
	delete(r.uplink.open, r)
	return err
}

// close puts the connections that are still open on record. The thread's life has ended by now.
func (u *uplink) close() {
	u.mu.Lock()
	open := u.open
	u.open = nil
	u.mu.Unlock()
	for conn := range open {
		conn.Close()
	}
}

// transport keeps no connection, so that each request is permitted and recorded by itself.
func (u *uplink) transport(why string) http.RoundTripper {
	return roundTripper(func(request *http.Request) (*http.Response, error) {
		dial := func(_ context.Context, _, address string) (net.Conn, error) {
			target, err := domain.ParseTarget(address, 0)
			if err != nil {
				return nil, err
			}
			return u.connect(request.Context(), target, why) // the transport's own context outlives a cancelled request
		}
		once := &http.Transport{DialContext: dial, DisableKeepAlives: true, TLSClientConfig: u.tls, TLSHandshakeTimeout: dialTimeout}
		return once.RoundTrip(request)
	})
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }
