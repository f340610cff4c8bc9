// Package adapters serves the page, and lets those who have the secret through to the engine's socket.
package adapters

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"strconv"
	"time"

	web "github.com/lintel/lintel/modules/web/contract"
)

// Door is a server that is listening.
type Door struct {
	guard  *guard
	origin url.URL
	// fingerprint is set if the certificate is self-made.
	fingerprint string
	local       bool
	server      *http.Server
	hangUp      context.CancelFunc
	failed      chan error
}

// Open listens, with a new secret. It keeps its port and its certificate in the state folder home. The
// handler rpc must refuse other origins itself.
func Open(options web.Options, home string, rpc http.Handler) (*Door, error) {
	folder := filepath.Join(home, "web")
	listener, names, err := listen(options.Listen, folder)
	if err != nil {
		return nil, err
	}
	address := listener.Addr().(*net.TCPAddr)
	d := &Door{guard: &guard{secret: rand.Text(), names: names}, local: address.IP.IsLoopback(), failed: make(chan error, 1)}
	d.origin = url.URL{Scheme: "http", Path: "/"}

	if own := options.Cert != "" || options.Key != ""; own || !d.local {
		var certificate tls.Certificate
		if own {
			certificate, err = usersCertificate(options)
		} else if certificate, err = selfMade(folder, names); err == nil {
			d.fingerprint = fingerprint(certificate)
		}
		if err != nil {
			return nil, errors.Join(err, listener.Close())
		}
		d.origin.Scheme, d.guard.certificate = "https", certificate.Leaf
		listener = tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12})
	}
	d.origin.Host = net.JoinHostPort(bestName(names, d.guard.certificate), strconv.Itoa(address.Port))

	ctx, hangUp := context.WithCancel(context.Background())
	d.hangUp, d.server = hangUp, &http.Server{
		Handler:           d.guard.handler(rpc),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          log.New(io.Discard, "", 0), // each browser that doubts the certificate would write over the TUI
	}
	go func() { d.failed <- d.server.Serve(listener) }()
	return d, nil
}

func (d *Door) link(key, value string) url.URL {
	link := d.origin
	link.RawQuery = key + "=" + value
	return link
}

// Announce writes the link to out, and what a person should know of it to notes.
func (d *Door) Announce(out, notes io.Writer) {
	link := d.link("token", d.guard.secret)
	fmt.Fprintln(out, link.String())
	fmt.Fprintln(notes, "Whoever has this link can act in your name. It works until you stop Lintel with Ctrl+C.")
	if d.local {
		fmt.Fprintln(notes, "It opens only on this machine. For a phone, add --listen 0.0.0.0.")
	} else if net.ParseIP(d.origin.Hostname()).IsLoopback() {
		fmt.Fprintln(notes, "The link opens only here: "+offline+".")
	}
	if d.fingerprint != "" {
		fmt.Fprintf(notes, "Your browser will warn of the self-made certificate. Go on only if it shows this SHA-256 fingerprint:\n%s\n", d.fingerprint)
	}
}

// Wait returns when ctx ends, or with the error that ended the server.
func (d *Door) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return nil
	case err := <-d.failed:
		return fmt.Errorf("serve the page: %w", err)
	}
}

// Close stops listening and ends every connection.
func (d *Door) Close() error {
	d.hangUp()
	return d.server.Close()
}
