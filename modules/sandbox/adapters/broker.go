package adapters

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/lintel/lintel/modules/sandbox/domain"
)

// authority lets the proxy stand in for the brokered hosts. Its key signs one certificate for
// them and is then dropped, so it can vouch for nothing else.
type authority struct {
	root   string // PEM
	server tls.Certificate
}

func newAuthority(brokered []domain.Brokered) (*authority, error) {
	var keys [2]*ecdsa.PrivateKey
	for i := range keys {
		var err error
		if keys[i], err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err != nil {
			return nil, err
		}
	}
	from, until := time.Now().Add(-time.Hour), time.Now().AddDate(1, 0, 0)
	root := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Lintel sandbox authority"}, NotBefore: from, NotAfter: until, SubjectKeyId: []byte(rand.Text()[:20]),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	leaf := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Lintel credential broker"}, NotBefore: from, NotAfter: until,
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	for _, credential := range brokered {
		if ip := net.ParseIP(credential.Target.Host); ip != nil {
			leaf.IPAddresses = append(leaf.IPAddresses, ip)
		} else if leaf.DNSNames = append(leaf.DNSNames, credential.Target.Host); credential.Target.Host == "localhost" {
			leaf.DNSNames = append(leaf.DNSNames, domain.HostAlias)
		}
	}
	rootDER, err := x509.CreateCertificate(rand.Reader, root, root, keys[0].Public(), keys[0])
	if err != nil {
		return nil, err
	}
	leafDER, err := x509.CreateCertificate(rand.Reader, leaf, root, keys[1].Public(), keys[0])
	return &authority{
		root:   string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: rootDER})),
		server: tls.Certificate{Certificate: [][]byte{leafDER}, PrivateKey: keys[1]},
	}, err
}

// variables make the usual programs trust the authority beside the machine's own.
func (a *authority) variables(l *layout, brokered []domain.Brokered) (variables []string, err error) {
	var trusted string
	for _, path := range []string{os.Getenv("SSL_CERT_FILE"), "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"} {
		if trusted, _ = readSmall(path); trusted != "" {
			break
		}
	}
	extra, _ := readSmall(os.Getenv("NODE_EXTRA_CA_CERTS"))
	bundle, err := l.share(a.root + trusted + "\n" + extra)
	for _, name := range []string{"SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "REQUESTS_CA_BUNDLE", "PIP_CERT", "NODE_EXTRA_CA_CERTS", "CARGO_HTTP_CAINFO", "AWS_CA_BUNDLE"} {
		variables = append(variables, name+"="+bundle)
	}
	for _, credential := range brokered {
		if credential.Variable != "" {
			variables = append(variables, credential.Variable+"=added-by-lintel")
		}
	}
	return variables, err
}

func (p *proxy) brokers(scheme string, target domain.Target) bool {
	return slices.ContainsFunc(p.uplink.hosts.Brokered, func(b domain.Brokered) bool { return b.Scheme == scheme && b.Target == target })
}

// intercept reads the requests in a tunnel to a brokered host, to send them on with their credential.
func (p *proxy) intercept(client net.Conn, target domain.Target) {
	secure := tls.Server(client, &tls.Config{Certificates: []tls.Certificate{p.authority.server}, NextProtos: []string{"http/1.1"}})
	p.serveHTTP(secure, func(w http.ResponseWriter, r *http.Request) { p.relayRequest(w, r, "https", target) })
}
