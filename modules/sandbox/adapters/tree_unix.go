//go:build unix

package adapters

import (
	"errors"
	"os"
	"syscall"
)

// detached puts a process in a session of its own, with no controlling terminal.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// awaitTree sends the program's exit code, and returns when all that it started has ended too.
func awaitTree(program *os.Process, exit chan<- int) {
	for pending := true; ; {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if errors.Is(err, syscall.ECHILD) {
			awaitStrays(program)
			return
		}
		if pending && pid == program.Pid {
			pending = false
			if status.Signaled() {
				exit <- 128 + int(status.Signal())
			} else {
				exit <- status.ExitStatus()
			}
		}
	}
}
