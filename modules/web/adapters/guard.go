package adapters

import (
	"crypto/subtle"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
)

// Images may be data: URLs for what the user attaches. Markdown never makes one.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
	"manifest-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
	"require-trusted-types-for 'script'; trusted-types worker"

// guard decides who gets in. It sets no cookie: a browser would send that to every port of the host,
// and so to the servers that a model starts.
type guard struct {
	secret      string
	names       []string
	certificate *x509.Certificate
	// ticket can be changed for the secret, once.
	ticket atomic.Pointer[string]
}

func (g *guard) handler(rpc http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /", serveFile)
	mux.HandleFunc("POST /session", g.signIn)
	mux.HandleFunc("GET /rpc", func(w http.ResponseWriter, r *http.Request) {
		if offered, ok := subprotocolToken(r); ok && same(offered, g.secret) {
			w.Header().Set("Sec-WebSocket-Protocol", "lintel")
		} else if !same(bearer(r), g.secret) {
			refuse(w)
			return
		}
		rpc.ServeHTTP(w, r)
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		switch {
		case !g.answersTo(strings.ToLower((&url.URL{Host: r.Host}).Hostname())):
			http.Error(w, "Lintel does not answer to this host name. Use the link that it printed.", http.StatusForbidden)
		case !ownOrigin(r):
			http.Error(w, "Lintel answers only its own page.", http.StatusForbidden)
		default:
			mux.ServeHTTP(w, r)
		}
	})
}

// answersTo keeps out a foreign name that was pointed at this machine. Any port will do, as after ssh -L.
func (g *guard) answersTo(host string) bool {
	return host == "localhost" || net.ParseIP(host).IsLoopback() || slices.Contains(g.names, host) ||
		g.certificate != nil && g.certificate.VerifyHostname(host) == nil
}

func ownOrigin(r *http.Request) bool {
	scheme := "http://"
	if r.TLS != nil {
		scheme = "https://"
	}
	origin := r.Header.Get("Origin")
	return origin == "" || strings.EqualFold(origin, scheme+r.Host)
}

// signIn answers the secret or the ticket with the secret.
func (g *guard) signIn(w http.ResponseWriter, r *http.Request) {
	given, ticket := bearer(r), g.ticket.Load()
	if same(given, g.secret) || ticket != nil && same(given, *ticket) && g.ticket.CompareAndSwap(ticket, nil) {
		_, _ = io.WriteString(w, g.secret) // a page that has gone needs no answer
		return
	}
	refuse(w)
}

func refuse(w http.ResponseWriter) {
	w.Header().Set("WWW-Authenticate", "Bearer")
	http.Error(w, "Send the link's token as Authorization: Bearer TOKEN.", http.StatusUnauthorized)
}

func bearer(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return token
	}
	return ""
}

// subprotocolToken reads the only header that a page can set on a WebSocket.
func subprotocolToken(r *http.Request) (string, bool) {
	for offer := range strings.SplitSeq(r.Header.Get("Sec-WebSocket-Protocol"), ",") {
		if token, ok := strings.CutPrefix(strings.TrimSpace(offer), "token."); ok {
			return token, true
		}
	}
	return "", false
}

func same(given, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
}
