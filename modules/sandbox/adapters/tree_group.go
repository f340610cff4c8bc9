//go:build unix && !linux

package adapters

import (
	"os"
	"syscall"
)

// adoptOrphans cannot be done here, so a command's tree is its process group.
func adoptOrphans() error { return nil }

func hasStrays(program *os.Process) bool { return syscall.Kill(-program.Pid, 0) == nil }

func killTree(program *os.Process) { _ = syscall.Kill(-program.Pid, syscall.SIGKILL) }
