package adapters

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/sandbox/domain"
)

const enforcement = "Seatbelt, which passed its self-test"

func advice() string {
	return "Seatbelt cannot be nested: start Lintel from a terminal that is not itself sandboxed."
}

func enclosures(l *layout) (best, readOnly enclosure, err error) {
	return &seatbelt{bare: bare{layout: l}}, nil, nil
}

// seatbelt confines with macOS's sandbox-exec. Commands share the host's loopback, so the ports
// that listen before the first of them are closed to them.
type seatbelt struct {
	bare
	hostPorts []int
}

func (s *seatbelt) plan(level protocol.SandboxMode, masks []string) plan {
	how := s.bare.plan(level, masks)
	how.confinement.HostPorts = s.hostPorts
	return how
}

// selfTest exits with the number of the promise that is broken. Its arguments are a secret file,
// a file that must stay unwritten, a port that is closed and one that is open.
const selfTest = `echo x >"$TMPDIR/probe" && /bin/rm "$TMPDIR/probe" || exit 1
/bin/cat "$1" && exit 2
(echo x >"$2") && exit 3
/usr/bin/nc -z 127.0.0.1 "$3" && exit 4
/usr/bin/nc -z 127.0.0.1 "$4" || exit 5`

func (s *seatbelt) test() error {
	secret := filepath.Join(s.layout.private, "secret")
	if err := os.WriteFile(secret, []byte("x"), 0o600); err != nil {
		return err
	}
	closed, err := s.listen(0)
	if err != nil {
		return err
	}
	defer closed.Close()
	if s.hostPorts, err = hostPorts(); err != nil {
		return err
	}
	open, err := s.listen(0)
	if err != nil {
		return err
	}
	defer open.Close()
	code, err := s.plan(protocol.SandboxWorkspaceWrite, []string{secret}).rehearse("/bin/sh", "-c", selfTest, "sh",
		secret, secret+".new", strconv.Itoa(portOf(closed)), strconv.Itoa(portOf(open)))
	s.hostPorts = slices.DeleteFunc(s.hostPorts, func(port int) bool { return port == portOf(closed) })
	broken := []string{1: "a command cannot write", "a secret is readable", "a write got out", "the host's ports are open", "loopback is closed"}
	switch {
	case err != nil || code == 0:
		return err
	case code < len(broken):
		return errors.New("the self-test of Seatbelt failed: " + broken[code])
	}
	return fmt.Errorf("sandbox-exec ended with exit code %d", code)
}

func hostPorts() (ports []int, err error) {
	out, err := exec.Command("/usr/sbin/netstat", "-an", "-p", "tcp").Output()
	if err != nil {
		return nil, fmt.Errorf("list the listening ports: %w", err)
	}
	for line := range strings.Lines(string(out)) {
		if row := strings.Fields(line); len(row) >= 6 && row[5] == "LISTEN" {
			if port, err := strconv.Atoi(row[3][strings.LastIndexByte(row[3], '.')+1:]); err == nil {
				ports = append(ports, port)
			}
		}
	}
	return ports, nil
}

func (s *seatbelt) network() network                    { return s }
func (*seatbelt) shared() bool                          { return true }
func (*seatbelt) listen(port int) (net.Listener, error) { return net.Listen("tcp", loopback(port)) }
func (*seatbelt) dial(port int) (net.Conn, error)       { return net.Dial("tcp", loopback(port)) }

func (c *confinement) launch(job order, streams *streams) (*os.Process, error) {
	args := domain.Seatbelt(c.Mounts, c.Temp, c.HostPorts)
	if c.Sealed != "" {
		args = domain.SealedSeatbelt(c.Sealed)
	}
	job.Argv = slices.Concat([]string{"/usr/bin/sandbox-exec"}, args, job.Argv)
	return job.run(streams)
}

func hold() {}

func landlockVersion() int { return 0 }

// resident reads the second field of the kernel's proc_taskinfo.
func resident(pid int) int64 {
	const pidInfo, taskInfo = 2, 4
	var info [12]int64
	_, _, _ = unix.Syscall6(unix.SYS_PROC_INFO, pidInfo, uintptr(pid), taskInfo, 0, uintptr(unsafe.Pointer(&info)), unsafe.Sizeof(info)) //nolint:staticcheck // libproc needs cgo
	return info[1]
}

// doubtful is false, since only the self-test can tell.
func doubtful() bool { return false }
