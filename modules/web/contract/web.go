// Package web is the browser's projection of threads: a page in the binary, and the door that guards the
// socket behind it.
package web

// Options say where the door is. The zero value is 127.0.0.1, on the port that it had before.
type Options struct {
	// Listen is HOST, HOST:PORT or :PORT. Only a host that is named leaves loopback, and it brings TLS.
	Listen string
	// Cert and Key name the PEM files of the user's certificate. They bring TLS on any address.
	Cert, Key string
}
