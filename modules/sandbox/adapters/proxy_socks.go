package adapters

import (
	"bufio"
	"crypto/subtle"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/netip"
	"slices"
	"strconv"

	"github.com/lintel/lintel/modules/sandbox/domain"
)

// The numbers of RFC 1928 and RFC 1929.
const (
	socksVersion = 5
	socksConnect = 1

	socksOpen     = 0
	socksPassword = 2
	socksNoMethod = 0xff

	socksIPv4 = 1
	socksName = 3
	socksIPv6 = 4

	socksDone        = 0
	socksForbidden   = 2
	socksUnreachable = 4
	socksUnsupported = 7
)

// socksReader gives zeros after an error, so that a message can be read through and judged once.
type socksReader struct {
	from *bufio.Reader
	err  error
}

func (r *socksReader) bytes(n int) []byte {
	data := make([]byte, n)
	if r.err == nil {
		_, r.err = io.ReadFull(r.from, data)
	}
	return data
}

func (r *socksReader) counted() []byte { return r.bytes(int(r.bytes(1)[0])) }

func socksReply(client io.Writer, code byte) {
	_, _ = client.Write([]byte{socksVersion, code, 0, socksIPv4, 0, 0, 0, 0, 0, 0}) // a client that is gone shows in the next read
}

// socksTarget leads a client through the handshake, and has answered it if that fails.
func socksTarget(from *bufio.Reader, client io.Writer, password string) (_ domain.Target, ok bool) {
	in := &socksReader{from: from}
	say := func(message ...byte) { _, _ = client.Write(message) }
	var method byte = socksOpen
	if password != "" {
		method = socksPassword
	}
	if in.bytes(1); !slices.Contains(in.counted(), method) {
		say(socksVersion, socksNoMethod)
		return domain.Target{}, false
	}
	if say(socksVersion, method); method == socksPassword {
		in.bytes(1)
		if in.counted(); subtle.ConstantTimeCompare(in.counted(), []byte(password)) != 1 {
			say(1, 1)
			return domain.Target{}, false
		}
		say(1, 0)
	}
	head := in.bytes(4)
	var host string
	switch head[3] {
	case socksIPv4:
		host = netip.AddrFrom4([4]byte(in.bytes(4))).String()
	case socksIPv6:
		host = netip.AddrFrom16([16]byte(in.bytes(16))).String()
	case socksName:
		host = string(in.counted())
	}
	target, err := domain.ParseTarget(net.JoinHostPort(host, strconv.Itoa(int(binary.BigEndian.Uint16(in.bytes(2))))), 0)
	if in.err != nil || err != nil || head[1] != socksConnect {
		socksReply(client, socksUnsupported)
		return domain.Target{}, false
	}
	return target, true
}

func (p *proxy) serveSocks(client peeked) {
	target, ok := socksTarget(client.reader, client, p.password)
	if !ok {
		return
	}
	p.tunnel(client, target, func(err error) {
		if _, refused := errors.AsType[refusal](err); refused {
			socksReply(client, socksForbidden)
		} else if err != nil {
			socksReply(client, socksUnreachable)
		} else {
			socksReply(client, socksDone)
		}
	})
}
