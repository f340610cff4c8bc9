package domain

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

// HostAlias is what commands call the host's loopback, since localhost is the thread's own.
const HostAlias = "host.lintel.internal"

// Target is where a connection goes. Its host is in the one spelling that rules are compared with.
type Target struct {
	Host string
	Port int
}

func (t Target) String() string { return net.JoinHostPort(t.Host, strconv.Itoa(t.Port)) }

// ParseTarget reads host or host:port. It accepts only what is safe to show in a question.
func ParseTarget(text string, port int) (Target, error) {
	host := text
	if colon := strings.LastIndexByte(text, ':'); colon >= 0 && (strings.Count(text, ":") == 1 || strings.HasSuffix(text[:colon], "]")) {
		number, err := strconv.ParseUint(text[colon+1:], 10, 16)
		if err != nil || number == 0 {
			return Target{}, fmt.Errorf("%.80q has no valid port", text)
		}
		host, port = text[:colon], int(number)
	}
	host = strings.TrimSuffix(strings.ToLower(strings.Trim(host, "[]")), ".")
	if address, err := netip.ParseAddr(host); err == nil && address.Zone() == "" {
		return Target{address.Unmap().String(), port}, nil
	}
	if host == "" || strings.HasSuffix(host, ".") || len(host) > 253 || strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789.-_") != "" {
		return Target{}, fmt.Errorf("%.80q is no host name", text)
	}
	if host == HostAlias {
		host = "localhost"
	}
	return Target{host, port}, nil
}

// Hosts is what the settings say about the network.
type Hosts struct {
	allowed   []Target // port 0 is any, and a host with a leading dot stands for those beneath it
	anyPublic bool
	Brokered  []Brokered
}

// Brokered is a credential with its host understood.
type Brokered struct {
	sandbox.Credential
	Target Target
	Scheme string
}

// ParseHosts names the setting that is wrong, and never quotes a secret.
func ParseHosts(settings sandbox.Settings) (Hosts, error) {
	hosts := Hosts{anyPublic: settings.WorkspaceWrite.NetworkAccess}
	for _, pattern := range settings.AllowedHosts {
		name, wild := strings.CutPrefix(strings.TrimSpace(pattern), "*.")
		target, err := ParseTarget(name, 0)
		if err != nil {
			return Hosts{}, fmt.Errorf("allowed_hosts: %w; write example.com, *.example.com or localhost:5432", err)
		}
		if wild {
			target.Host = "." + target.Host
		}
		hosts.allowed = append(hosts.allowed, target)
	}
	for _, credential := range settings.Broker {
		entry, port := Brokered{Credential: credential, Scheme: "https"}, 443
		name, clear := strings.CutPrefix(strings.TrimPrefix(strings.TrimSuffix(credential.Host, "/"), "https://"), "http://")
		if clear {
			entry.Scheme, port = "http", 80
		}
		var err error
		entry.Header, entry.Value = cmp.Or(entry.Header, "Authorization"), strings.TrimSpace(entry.Value)
		if entry.Target, err = ParseTarget(name, port); err == nil && (entry.Value == "" || strings.ContainsAny(entry.Value, "\r\n")) {
			err = errors.New("the value for " + entry.Target.Host + " must be one line of text")
		}
		if err != nil {
			return Hosts{}, fmt.Errorf("credential_broker: %w", err)
		}
		hosts.Brokered, hosts.allowed = append(hosts.Brokered, entry), append(hosts.allowed, entry.Target)
	}
	return hosts, nil
}

// Allow reports whether the settings spare the question about a target.
func (h Hosts) Allow(target Target) bool {
	address, err := netip.ParseAddr(target.Host)
	if h.anyPublic && target.Host != "localhost" && (err != nil || Public(address)) {
		return true
	}
	return slices.ContainsFunc(h.allowed, func(pattern Target) bool {
		return (pattern.Port == 0 || pattern.Port == target.Port) &&
			(pattern.Host == target.Host || pattern.Host[0] == '.' && err != nil && strings.HasSuffix(target.Host, pattern.Host))
	})
}

// HostPorts are the services on the host's loopback that are allowed by their port.
func (h Hosts) HostPorts() (targets []Target) {
	for _, target := range h.allowed {
		if target.Port != 0 && (target.Host == "localhost" || target.Host == "127.0.0.1") {
			targets = append(targets, target)
		}
	}
	return targets
}

// Public reports whether an address lies beyond this machine and its private networks.
func Public(address netip.Addr) bool {
	address = address.Unmap()
	if b := address.As16(); netip.MustParsePrefix("64:ff9b::/96").Contains(address) { // NAT64
		address = netip.AddrFrom4([4]byte(b[12:]))
	}
	for _, reserved := range []string{"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "240.0.0.0/4", "::/96", "64:ff9b:1::/48", "2002::/16", "fec0::/10"} {
		if netip.MustParsePrefix(reserved).Contains(address) {
			return false
		}
	}
	return address.IsGlobalUnicast() && !address.IsPrivate()
}
