package adapters_test

import (
	"fmt"
	"net"
	"testing"

	"github.com/lintel/lintel/modules/sandbox/adapters"
)

func TestHostListenersAreOutOfReach(t *testing.T) {
	for _, version := range []int{2, 8, 99} {
		t.Run(fmt.Sprint("Landlock ", version), func(t *testing.T) {
			adapters.LimitLandlock(t, version)
			m := newMachine(t, repository).open()
			m.works(confined, "git commit -q --allow-empty -m second", "")
			for _, at := range [][2]string{{"tcp", "127.0.0.1:0"}, {"unix", m.root + "/s"}, {"unix", m.root + "/work/s"}, {"unix", "@" + m.root}} {
				listener, err := net.Listen(at[0], at[1])
				must(t, err)
				defer listener.Close()
				go greet(listener) //nolint:errcheck // it ends with the listener
				dial := fmt.Sprintf(`"$SELF" dial %s %s`, at[0], listener.Addr())
				m.works(full, dial, "hello")
				m.fails(confined, dial, "dial "+at[0])
			}
		})
	}
}

func TestServerOutlivesItsCommand(t *testing.T) {
	m := newMachine(t, "").open()
	m.works(confined, `test "$(wc -l </proc/net/route)" -le 1`, "")
	const serve = `mkfifo ready; "$SELF" serve %s >ready & read line <ready; rm ready; echo $line`
	const tcp, unix = "tcp 127.0.0.1:47613", `unix "$TMPDIR/s"`
	m.works(confined, fmt.Sprintf(serve, tcp), "ready")
	m.works(confined, `"$SELF" dial `+tcp, "hello")
	if adapters.GuardsUnixSockets() {
		m.works(confined, fmt.Sprintf(serve, unix), "ready")
		m.works(confined, `"$SELF" dial `+unix, "hello")
	}
	m.open().fails(confined, `"$SELF" dial `+tcp, "refused") // another thread
}
