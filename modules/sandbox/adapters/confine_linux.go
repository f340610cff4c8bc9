package adapters

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sys/unix"

	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	"github.com/lintel/lintel/modules/sandbox/domain"
)

// fileCapabilities are all that root keeps in a command: enough to work on files that others own.
var fileCapabilities = []uintptr{unix.CAP_CHOWN, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER}

// launch starts the program from a thread that has given up everything a command must not have. A
// child inherits that from the thread that starts it, which saves executing this binary a second time.
func (c *confinement) launch(job order, streams *streams) (program *os.Process, err error) {
	if c.Namespaces {
		c.Mounts = slices.Insert(c.Mounts, 0, domain.Rule{Path: "/dev/shm", Access: sandbox.Writable})
		refreshCaches(c.Caches)
		err = arrange(c.Mounts)
	} else {
		// Whatever the agent inherited from its own parent must not reach a command.
		err = unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC)
	}
	if err != nil {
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
			program, err = job.run(streams)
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
	if err := dropCapabilities(c.Namespaces); err != nil {
		return fmt.Errorf("drop capabilities: %w", err)
	}
	if err := filterSyscalls(c.Namespaces, c.Landlock); err != nil {
		return fmt.Errorf("apply seccomp: %w", err)
	}
	return nil
}

// dropCapabilities may fail to lower the bounding set outside a namespace, where no-new-privs does its job.
func dropCapabilities(namespaces bool) error {
	var kept uint32
	for capability := range uintptr(64) {
		if os.Geteuid() == 0 && slices.Contains(fileCapabilities, capability) {
			kept |= 1 << capability
		} else if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); err == unix.EINVAL {
			break // past the last one that this kernel knows
		} else if err != nil && namespaces {
			return err
		}
	}
	header, held := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	if err := unix.Capget(&header, &held[0]); err != nil {
		return err
	}
	kept &= held[0].Permitted // root in a container may have less
	// An empty inheritable set empties the ambient one too.
	sets := [2]unix.CapUserData{{Effective: kept, Permitted: kept}}
	return unix.Capset(&header, &sets[0])
}
