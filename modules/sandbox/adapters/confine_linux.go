package adapters

import (
	"fmt"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sys/unix"

	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	"github.com/lintel/lintel/modules/sandbox/domain"
)

// fileCapabilities are all that root keeps in a command: enough to work on files that others own.
var fileCapabilities = []uintptr{unix.CAP_CHOWN, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER}

// apply calls run on a thread that has given up everything a command must not have. A child inherits
// that from the thread that starts it, which saves executing this binary a second time.
func (c *confinement) apply(run func() (*os.Process, error)) (program *os.Process, err error) {
	c.Mounts = slices.Insert(c.Mounts, 0, domain.Rule{Path: "/dev/shm", Access: sandbox.Writable})
	if err := arrange(c.Mounts); err != nil {
		return nil, err
	}
	// The keeper's other threads stay privileged, so its memory must be closed to the command.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return nil, fmt.Errorf("shield the keeper: %w", err)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread() // never unlocked: no other goroutine gets this thread
		if err = c.restrictThread(); err == nil {
			program, err = run()
		}
	}()
	<-done
	return program, err
}

func (c *confinement) restrictThread() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("set no-new-privs: %w", err)
	}
	if err := c.enterLandlock(); err != nil {
		return fmt.Errorf("apply Landlock: %w", err)
	}
	if err := dropCapabilities(); err != nil {
		return fmt.Errorf("drop capabilities: %w", err)
	}
	if err := filterSyscalls(c.Landlock >= landlockUnixSockets); err != nil {
		return fmt.Errorf("apply seccomp: %w", err)
	}
	return nil
}

func dropCapabilities() error {
	var kept uint32
	for capability := range uintptr(64) {
		if os.Geteuid() == 0 && slices.Contains(fileCapabilities, capability) {
			kept |= 1 << capability
		} else if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); err == unix.EINVAL {
			break // past the last one that this kernel knows
		} else if err != nil {
			return err
		}
	}
	// An empty inheritable set empties the ambient one too.
	sets := [2]unix.CapUserData{{Effective: kept, Permitted: kept}}
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
}
