//go:build unix

package adapters

import (
	"errors"
	"os"
	"syscall"
	"time"
)

// detached puts a process in a session of its own, with no controlling terminal.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// awaitTree sends the program's exit code, and returns when all that it started has ended too.
func awaitTree(program *os.Process, exit chan<- outcome) {
	for pending := true; ; {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if errors.Is(err, syscall.ECHILD) {
			for hasStrays(program) {
				time.Sleep(100 * time.Millisecond)
			}
			return
		}
		if pending && pid == program.Pid {
			pending = false
			code := status.ExitStatus()
			if status.Signaled() {
				code = 128 + int(status.Signal())
			}
			exit <- outcome{code, hasChildren() || hasStrays(program)}
		}
	}
}

// hasChildren reaps those that have ended, and reports whether any is left.
func hasChildren() bool {
	for {
		if pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); pid <= 0 && !errors.Is(err, syscall.EINTR) {
			return err == nil
		}
	}
}
