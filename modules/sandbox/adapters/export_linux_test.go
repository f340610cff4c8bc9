package adapters

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"testing"

	"golang.org/x/sys/unix"

	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

// Connect gives a box a made-up internet in place of the real one.
func Connect(to sandbox.Box, resolve func(context.Context, string, string) ([]netip.Addr, error),
	dial func(context.Context, string, string) (net.Conn, error), relay *url.URL, roots *x509.CertPool) {
	u := to.(*box).uplink
	u.resolve, u.dial, u.relay, u.tls = resolve, dial, http.ProxyURL(relay), &tls.Config{RootCAs: roots}
}

// LimitCaches lowers the bound on what a thread adds to the caches.
func LimitCaches(t *testing.T, bytes int64) {
	actual := cacheLimit
	cacheLimit = bytes
	t.Cleanup(func() { cacheLimit = actual })
}

// LimitLandlock makes the kernel seem no newer than the given version of Landlock.
func LimitLandlock(t *testing.T, version int) {
	actual := landlockVersion
	landlockVersion = func() int { return min(version, actual()) }
	t.Cleanup(func() { landlockVersion = actual })
}

// GuardsUnixSockets reports whether commands may have Unix sockets on this kernel.
func GuardsUnixSockets() bool { return landlockVersion() >= landlockUnixSockets }

// CloseNamespaces makes the kernel refuse the holder's namespaces.
func CloseNamespaces(t *testing.T) {
	actual := threadNamespaces
	threadNamespaces |= unix.CLONE_FS // which cannot go with a new user namespace
	t.Cleanup(func() { threadNamespaces = actual })
}
