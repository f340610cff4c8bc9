package adapters

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// holder is the agent's side of the process that owns a thread's namespaces.
type holder struct {
	mu      sync.Mutex
	control *os.File // a socket: each message carries one keeper's descriptors
	process *exec.Cmd
	private string
}

// ensure starts the holder, unless it is running.
func (h *holder) ensure(l *layout) error {
	if l.workspace == "/" { // a mount on the root would offer an unmasked copy of it at /..
		return errors.New("the workspace is the whole file system")
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.control != nil {
		// A running holder has nothing to say, so only its end makes the socket readable.
		if _, _, err := unix.Recvfrom(int(h.control.Fd()), make([]byte, 1), unix.MSG_DONTWAIT); errors.Is(err, unix.EAGAIN) {
			return nil
		}
		if err := h.stop(); err != nil {
			return err
		}
	}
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
	h.control, h.process, h.private = ours, cmd, l.private
	// A holder that is gone shows in the answer.
	_ = gob.NewEncoder(ours).Encode(lease{Private: l.private, Temp: l.temp(), Caches: l.caches})
	if _, err := receive(gob.NewDecoder(ours)); err != nil {
		return errors.Join(err, h.stop())
	}
	return nil
}

// holderCommand keeps the user's own ids. The holder is the first process of a PID namespace, so
// that even its own sudden death ends every command.
func holderCommand() *exec.Cmd {
	cmd := helper(holderName)
	attr := cmd.SysProcAttr
	attr.Cloneflags = unix.CLONE_NEWUSER | unix.CLONE_NEWNET | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC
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

// spawn has the holder start a keeper.
func (h *holder) spawn(ends keeperEnds) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	var fds []int
	for _, end := range ends {
		fds = append(fds, int(end.Fd()))
	}
	rights := unix.UnixRights(fds...)
	return os.NewSyscallError("reach the sandbox's holder", unix.Sendmsg(int(h.control.Fd()), []byte{0}, rights, nil, unix.MSG_NOSIGNAL))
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
	h.control.Close()
	h.control = nil
	_ = h.process.Wait()
	// The holder has removed the folder, unless it was killed. Then its capabilities are gone too.
	_ = fs.WalkDir(os.DirFS(h.private), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(h.private+"/"+path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(h.private)
}
