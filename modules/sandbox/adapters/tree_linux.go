package adapters

import (
	"os"

	"golang.org/x/sys/unix"
)

// adoptOrphans makes the keeper the parent of every descendant whose own parent has ended.
func adoptOrphans() error {
	return os.NewSyscallError("become a subreaper", unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
}

// hasStrays finds none: orphans become the keeper's children.
func hasStrays(*os.Process) bool { return false }

// killTree kills the keeper's children, whose own children it then inherits for the next round.
func killTree(*os.Process) {
	if os.Getpid() == 1 { // a confined keeper, whose PID namespace holds nothing but the command
		_ = unix.Kill(-1, unix.SIGKILL)
		return
	}
	for _, pid := range families()[os.Getpid()] {
		_ = unix.Kill(-pid, unix.SIGKILL) // with its group, if it leads one
		_ = unix.Kill(pid, unix.SIGKILL)
	}
}
