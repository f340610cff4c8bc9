package adapters

import (
	"bufio"
	"bytes"
	"io"
	"testing"
)

// Only a whole handshake with the password names a target, and what follows it is left for the tunnel.
func FuzzSocks(f *testing.F) {
	f.Add([]byte("\x05\x01\x02\x01\x01u\x06secret\x05\x01\x00\x03\x09a.example\x01\xbbdata"))
	f.Add([]byte("\x05\x02\x00\x02\x01\x00\x06secret\x05\x01\x00\x01\xc0\x00\x02\x01\x00\x50"))
	f.Fuzz(func(t *testing.T, sent []byte) {
		in := bufio.NewReader(bytes.NewReader(sent))
		target, ok := socksTarget(in, io.Discard, "secret")
		if !ok {
			return
		}
		rest, _ := io.ReadAll(in)
		greeting := sent[:len(sent)-len(rest)]
		if !bytes.Contains(greeting, []byte("\x06secret")) || !bytes.HasSuffix(greeting, []byte{byte(target.Port >> 8), byte(target.Port)}) {
			t.Errorf("%q leads to %v", greeting, target)
		}
	})
}
