package adapters_test

import (
	"errors"
	"net"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/lintel/lintel/modules/sandbox/adapters"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

func TestSealedProgram(t *testing.T) {
	m := newMachine(t, "touch f").open()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	go greet(listener) //nolint:errcheck // it ends with the listener
	for want, args := range map[string][]string{
		"f: permission denied":    {"read", "file", m.scope.Workspace + "/f"},
		"operation not permitted": {"dial", "tcp", listener.Addr().String()},
		"too much memory":         {"grow", "by", "megabytes"},
	} {
		var out strings.Builder
		p, err := m.box.Start(t.Context(), sandbox.Command{Argv: append([]string{os.Getenv("SELF")}, args...), Sealed: true, MaxMemory: 100 << 20, Output: &out})
		must(t, err)
		if code, err := p.Wait(); code == 0 || err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%v: exit %d, %v, %q; want %q", args, code, err, &out, want)
		}
	}
}

func TestLandlockAloneConfinesReading(t *testing.T) {
	for _, version := range []int{4, 99} {
		t.Run(strconv.Itoa(version), func(t *testing.T) {
			m := newMachine(t, repository+"mkdir a ~/.ssh; echo A=hush | tee a/.env ~/.ssh/id; echo plain >a/f").open()
			adapters.LimitLandlock(t, version)
			adapters.CloseNamespaces(t)
			m.box = adapters.Open(m.scope)
			defer m.box.Close()
			if err := m.box.Confines(); !errors.Is(err, sandbox.ErrReadOnly) {
				t.Fatalf("Confines = %v", err)
			}
			if _, err := m.box.Start(t.Context(), sandbox.Command{Argv: []string{"true"}, Level: confined}); err == nil {
				t.Error("a command that may write was started")
			}
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			must(t, err)
			defer listener.Close()
			go greet(listener) //nolint:errcheck // it ends with the listener
			m.works(readOnly, `git status --short; git log; cat a/f >"$TMPDIR/t"; cat "$TMPDIR/t"`, "plain")
			self := strconv.Itoa(os.Getpid())
			for _, script := range []string{
				"cat a/.env", "cat ~/.ssh/id", "echo x >f", "rm f", "chmod 0 f", "touch f", "touch new",
				`"$SELF" dial tcp ` + listener.Addr().String(), "kill -0 " + self, "cat /proc/" + self + "/environ",
			} {
				m.fails(readOnly, script, "ermi") // denied, or not permitted
			}
			m.fails(readOnly, "echo Could not resolve host; false", "no network here, not even localhost")
			must(t, m.box.Close())
		})
	}
}
