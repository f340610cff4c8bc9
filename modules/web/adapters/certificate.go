package adapters

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	web "github.com/lintel/lintel/modules/web/contract"
)

const day = 24 * time.Hour

func usersCertificate(options web.Options) (tls.Certificate, error) {
	if options.Cert == "" || options.Key == "" {
		return tls.Certificate{}, protocol.Errorf(protocol.CodeInvalid, "name both the certificate and its key, which may be one file")
	}
	certificate, err := tls.LoadX509KeyPair(options.Cert, options.Key)
	if err != nil {
		return certificate, protocol.Errorf(protocol.CodeInvalid, "load the certificate %s with the key %s: %v", options.Cert, options.Key, err)
	}
	return certificate, nil
}

// selfMade keeps its certificate while that fits the link, so that a phone has to accept it only once.
func selfMade(folder string, names []string) (tls.Certificate, error) {
	file := filepath.Join(folder, "certificate.pem")
	kept, err := tls.LoadX509KeyPair(file, file)
	if err == nil && time.Until(kept.Leaf.NotAfter) > 30*day && kept.Leaf.VerifyHostname(names[0]) == nil {
		return kept, nil
	}
	made, err := makeCertificate(names)
	if err == nil {
		err = os.WriteFile(file, made, 0o600)
	}
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("make a certificate: %w", err)
	}
	return tls.X509KeyPair(made, made)
}

// makeCertificate gives a certificate and its key. It is no authority, so trusting it trusts nothing else.
func makeCertificate(names []string) ([]byte, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "Lintel"},
		NotBefore:             time.Now().Add(-day),
		NotAfter:              time.Now().Add(365 * day),
		KeyUsage:              x509.KeyUsageDigitalSignature,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		BasicConstraintsValid: true,
	}
	for _, name := range names {
		if ip := net.ParseIP(name); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, name)
		}
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	if err != nil {
		return nil, err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	return slices.Concat(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}),
	), err
}

func fingerprint(certificate tls.Certificate) string {
	return fmt.Sprintf("%x", sha256.Sum256(certificate.Leaf.Raw))
}
