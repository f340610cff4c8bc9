package adapters

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/lintel/lintel/contracts/protocol"
)

// holder is the agent's side of the process that owns a thread's namespaces.
type holder struct {
	layout *layout

	mu      sync.Mutex
	control *os.File // a socket for requests
	process *exec.Cmd
	spare   *keeperEnds
	running int
	bound   cacheBound
}

// ensure starts the holder, unless it is running.
func (h *holder) ensure() (fresh bool, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.control != nil {
		// A running holder has nothing to say, so only its end makes the socket readable.
		if _, _, err := unix.Recvfrom(int(h.control.Fd()), make([]byte, 1), unix.MSG_DONTWAIT); errors.Is(err, unix.EAGAIN) {
			return false, nil
		}
		if err := h.stop(); err != nil {
			return false, err
		}
	}
	return true, h.start()
}

func (h *holder) plan(level protocol.SandboxMode, masks []string) plan {
	return plan{
		spawn: h.spawn, ended: h.ended, variables: h.layout.variables(true),
		confinement: &confinement{Mounts: h.layout.mounts(level, masks), Namespaces: true, Caches: h.layout.caches, Temp: h.layout.temp(), Landlock: landlockVersion()},
	}
}

func (h *holder) test() error {
	_, err := h.plan(protocol.SandboxReadOnly, nil).rehearse()
	return err
}

func (h *holder) start() error {
	l := h.layout
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return os.NewSyscallError("socketpair", err)
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "holder"), os.NewFile(uintptr(pair[1]), "agent")
	cmd := holderCommand()
	cmd.Stdin = theirs
	err = cmd.Start()
	theirs.Close()
	if err != nil {
		ours.Close()
		return fmt.Errorf("create a user namespace: %w", err)
	}
	h.control, h.process = ours, cmd
	// A holder that is gone shows in the answer.
	_ = gob.NewEncoder(ours).Encode(lease{Private: l.private, Temp: l.temp(), Shared: l.shared(), Caches: l.caches})
	if _, err := receive(gob.NewDecoder(ours)); err != nil {
		return errors.Join(err, h.stop())
	}
	return nil
}

var threadNamespaces uintptr = unix.CLONE_NEWUSER | unix.CLONE_NEWNET | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC

// holderCommand keeps the user's own ids. The holder is the first process of a PID namespace, so
// that even its own sudden death ends every command.
func holderCommand() *exec.Cmd {
	cmd := helper(holderName)
	attr := cmd.SysProcAttr
	attr.Cloneflags = threadNamespaces
	attr.UidMappings = identity("/proc/self/uid_map", os.Geteuid())
	attr.GidMappings = identity("/proc/self/gid_map", os.Getegid())
	attr.AmbientCaps = append([]uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_SETPCAP}, fileCapabilities...)
	return cmd
}

// identity maps an ordinary user's id to itself, and for root every id, since root often works in
// a checkout that someone else owns.
func identity(table string, own int) []syscall.SysProcIDMap {
	text, err := os.ReadFile(table)
	if err != nil || os.Geteuid() != 0 {
		return []syscall.SysProcIDMap{{ContainerID: own, HostID: own, Size: 1}}
	}
	var ranges []syscall.SysProcIDMap
	for line := range strings.Lines(string(text)) {
		var first, outer, size int
		if _, err := fmt.Sscan(line, &first, &outer, &size); err == nil {
			ranges = append(ranges, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
		}
	}
	return ranges
}

// spareLife is how long a keeper waits for a command that may never come.
const spareLife = 5 * time.Second

// spawn has the holder start keepers one command ahead, since starting this binary is most of what
// confinement costs.
func (h *holder) spawn() (ends keeperEnds, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.running == 0 && h.bound.exceeded() {
		h.dropSpare() // it has the old overlays
		if err := h.send(wantEmptyCaches); err != nil {
			return ends, err
		}
	}
	request := func(theirs keeperEnds) error { return h.send(wantKeeper, theirs[:]...) }
	if h.spare != nil {
		ends, h.spare = *h.spare, nil
	} else if ends, err = openPipes(request); err != nil {
		return ends, err
	}
	h.running++
	if next, err := openPipes(request); err == nil { // else the next command reports it
		h.spare = &next
		time.AfterFunc(spareLife, func() {
			h.mu.Lock()
			defer h.mu.Unlock()
			if h.spare == &next {
				h.dropSpare()
			}
		})
	}
	return ends, nil
}

func (h *holder) ended() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.running--
	go h.bound.weigh(h.layout.caches)
}

// shadows looks through the holder's root, since the layers in memory are mounted only there.
func (h *holder) shadows(path string) bool {
	h.mu.Lock()
	running, process := h.control != nil, h.process
	h.mu.Unlock()
	return running && slices.ContainsFunc(h.layout.caches, func(c cache) bool {
		return c.changed(fmt.Sprintf("/proc/%d/root", process.Process.Pid), path)
	})
}

func (h *holder) dropSpare() {
	if h.spare != nil {
		h.spare.close()
		h.spare = nil
	}
}

func (h *holder) send(kind byte, files ...*os.File) error {
	if h.control == nil {
		return errClosed
	}
	return os.NewSyscallError("reach the sandbox's holder", sendFiles(int(h.control.Fd()), kind, files...))
}

func (h *holder) close() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.control == nil {
		return nil
	}
	return h.stop()
}

func (h *holder) stop() error {
	h.dropSpare()
	h.control.Close()
	h.control = nil
	_ = h.process.Wait()
	return removeAll(h.layout.private) // the holder has done so, unless it was killed
}
