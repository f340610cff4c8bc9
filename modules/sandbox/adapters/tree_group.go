//go:build unix && !linux

package adapters

import (
	"os"
	"syscall"
	"time"
)

// adoptOrphans cannot be done here, so a command's tree is its process group.
func adoptOrphans() error { return nil }

func awaitStrays(program *os.Process) {
	for syscall.Kill(-program.Pid, 0) == nil {
		time.Sleep(100 * time.Millisecond)
	}
}

func killTree(program *os.Process) { _ = syscall.Kill(-program.Pid, syscall.SIGKILL) }
