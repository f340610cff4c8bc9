package adapters

import (
	"errors"
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"

	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

// The versions of Landlock's interface that brought what is used here.
const (
	landlockRename      = 2
	landlockTruncate    = 3
	landlockUnixSockets = 9
)

// landlockVersion is 0 where there is no Landlock. Tests lower it to stand for older kernels.
var landlockVersion = func() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
}

// enterLandlock restricts the calling thread alone, which go-landlock cannot do. It stops what
// read-only mounts let through: writing to the host's pipes and connecting to its sockets.
func (c *confinement) enterLandlock() error {
	if c.Landlock < landlockRename {
		return errors.New("it needs Linux 5.19 or later, with Landlock enabled")
	}
	var write, connect uint64 = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO, 0
	if c.Landlock >= landlockTruncate {
		write |= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if c.Landlock >= landlockUnixSockets {
		connect = unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	}
	handled := unix.LandlockRulesetAttr{Handled_access_fs: write | connect}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(ruleset))

	grants := map[string]uint64{"/dev": unix.LANDLOCK_ACCESS_FS_WRITE_FILE}
	for _, rule := range c.Mounts {
		if rule.Access == sandbox.Writable {
			grants[rule.Path] = write
		}
	}
	// A command always reaches its own sockets. Those of the thread's other commands it reaches only
	// here, because the host's programs may listen in the workspace.
	grants[c.Temp] |= connect
	for path, access := range grants {
		if err := grant(ruleset, path, access); err != nil {
			return fmt.Errorf("allow %s: %w", path, err)
		}
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func grant(ruleset uintptr, path string, access uint64) error {
	fd, err := locate(path)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	rule := unix.LandlockPathBeneathAttr{Allowed_access: access, Parent_fd: int32(fd)}
	if _, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
