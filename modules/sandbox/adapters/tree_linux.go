package adapters

import (
	"bytes"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// adoptOrphans makes the keeper the parent of every descendant whose own parent has ended.
func adoptOrphans() error {
	return os.NewSyscallError("become a subreaper", unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
}

// awaitStrays has none to wait for: orphans become the keeper's children.
func awaitStrays(*os.Process) {}

// killTree kills the keeper's children, whose own children it then inherits for the next round.
func killTree(*os.Process) {
	if os.Getpid() == 1 { // a confined keeper, whose PID namespace holds nothing but the command
		_ = unix.Kill(-1, unix.SIGKILL)
		return
	}
	self := strconv.Itoa(os.Getpid())
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		// After the name, which may hold anything, come the state and the parent.
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 && string(fields[1]) == self {
			_ = unix.Kill(-pid, unix.SIGKILL) // with its group, if it leads one
			_ = unix.Kill(pid, unix.SIGKILL)
		}
	}
}
