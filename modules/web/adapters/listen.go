package adapters

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
)

const offline = "this machine is on no network, so no phone could reach it"

func split(address string) (host, port string, err error) {
	host, port, err = net.SplitHostPort(address)
	if err != nil {
		host, port = strings.Trim(address, "[]"), ""
	}
	_, err = strconv.ParseUint(cmp.Or(port, "0"), 10, 16)
	if err != nil || net.ParseIP(host) == nil && (strings.ContainsAny(host, ":/ ") || host != "" && strings.Trim(host, "0123456789.") == "") {
		return "", "", protocol.Errorf(protocol.CodeInvalid, "cannot listen on %q: give HOST, HOST:PORT or :PORT, such as 0.0.0.0:8443", address)
	}
	return cmp.Or(host, "127.0.0.1"), port, nil
}

// canListen checks that an address has a host of this machine, whether or not its port is free.
func canListen(address string) error {
	host, _, err := split(address)
	if err != nil {
		return err
	}
	if net.ParseIP(host).IsUnspecified() && net.ParseIP(machineNames()[0]).IsLoopback() {
		return errors.New(offline + ": join one and try again")
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, "0"))
	if err != nil {
		return protocol.Errorf(protocol.CodeInvalid, "give lan, off or an address of this machine: %v", err)
	}
	return listener.Close()
}

// listen also gives the names by which browsers reach the listener, the likeliest first.
func listen(address, folder string) (net.Listener, []string, error) {
	host, port, err := split(address)
	if err != nil {
		return nil, nil, err
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, nil, fmt.Errorf("create the page's state folder: %w", err)
	}

	var listener net.Listener
	if port == "" {
		listener, err = usualPort(host, filepath.Join(folder, "port"))
	} else {
		listener, err = net.Listen("tcp", net.JoinHostPort(host, port))
	}
	if err != nil {
		return nil, nil, err
	}
	ip := listener.Addr().(*net.TCPAddr).IP
	if ip.IsUnspecified() {
		return listener, machineNames(), nil
	}
	return listener, slices.Compact([]string{strings.ToLower(host), ip.String()}), nil
}

// usualPort keeps to one port, since an installed app is bound to its origin. That port is drawn by chance:
// a page that another server once showed on a well-known one could have left a service worker there.
func usualPort(host, file string) (net.Listener, error) {
	usual, unknown := os.ReadFile(file)
	if unknown == nil {
		if listener, err := net.Listen("tcp", net.JoinHostPort(host, strings.TrimSpace(string(usual)))); err == nil {
			return listener, nil
		}
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, "0"))
	if err != nil || unknown == nil {
		return listener, err
	}
	if err := os.WriteFile(file, fmt.Appendln(nil, listener.Addr().(*net.TCPAddr).Port), 0o600); err != nil {
		return nil, errors.Join(fmt.Errorf("remember the page's port: %w", err), listener.Close())
	}
	return listener, nil
}

// machineNames puts first what a phone on the same network can reach: IPv4, on a link that is no tunnel.
func machineNames() []string {
	var near, far []string
	interfaces, _ := net.Interfaces() // without them, the host's name is left
	for _, link := range interfaces {
		addresses, _ := link.Addrs()
		for _, address := range addresses {
			network, ok := address.(*net.IPNet)
			switch {
			case !ok || link.Flags&net.FlagUp == 0 || !network.IP.IsGlobalUnicast():
			case network.IP.To4() != nil && link.Flags&net.FlagRunning != 0 && link.Flags&net.FlagPointToPoint == 0:
				near = append(near, network.IP.String())
			default:
				far = append(far, network.IP.String())
			}
		}
	}
	names := slices.Concat(near, far, []string{"127.0.0.1", "::1", "localhost"})
	if host, err := os.Hostname(); err == nil && !strings.ContainsFunc(host, func(r rune) bool { return r > '~' }) {
		host = strings.TrimSuffix(strings.ToLower(host), ".local")
		names = append(names, host, host+".local")
	}
	return names
}

// bestName is the host of the link: one for which the certificate holds, if there is any.
func bestName(names []string, certificate *x509.Certificate) string {
	if certificate == nil || certificate.VerifyHostname(names[0]) == nil {
		return names[0]
	}
	for _, name := range slices.Concat(certificate.DNSNames, names) {
		if !strings.Contains(name, "*") && certificate.VerifyHostname(name) == nil {
			return name
		}
	}
	return names[0]
}
