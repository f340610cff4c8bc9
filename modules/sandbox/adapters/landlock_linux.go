package adapters

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/unix"

	disk "github.com/lintel/lintel/modules/disk/contract"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	"github.com/lintel/lintel/modules/sandbox/domain"
)

// The versions of Landlock's interface that brought what is used here.
const (
	landlockRename      = 2
	landlockTruncate    = 3
	landlockScopes      = 6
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
	if !c.Namespaces && c.Landlock < landlockTruncate {
		return errors.New("without namespaces it needs Linux 6.2 or later")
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
	if !c.Namespaces {
		handled.Handled_access_fs |= readFiles | unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
		if c.Sealed != "" {
			handled.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_READ_DIR
		}
		if c.Landlock >= landlockScopes {
			handled.Scoped = unix.LANDLOCK_SCOPE_SIGNAL
		}
	}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(ruleset))

	grants := map[string]uint64{"/dev": unix.LANDLOCK_ACCESS_FS_WRITE_FILE}
	if !c.Namespaces {
		grants = c.readGrants()
	}
	for _, rule := range c.Mounts {
		if rule.Access == sandbox.Writable && !readOnlyMount(rule.Path) { // as /tmp is where it could get no overlay
			grants[rule.Path] |= write
		}
	}
	// A command always reaches its own sockets. Those of the thread's other commands it reaches only
	// here, because the host's programs may listen in the workspace.
	if c.Namespaces {
		grants[c.Temp] |= connect
	}
	for path, access := range grants {
		if err := grant(ruleset, path, access); err != nil && c.Namespaces && !departed(path, err) { // else it is one of many paths, and stays closed
			return fmt.Errorf("allow %s: %w", path, err)
		}
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

const readFiles = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_EXECUTE

// readGrants list what may be read where no mount can hide the rest. Landlock only adds, so a folder
// with a secret beneath it is granted entry by entry.
func (c *confinement) readGrants() map[string]uint64 {
	grants := map[string]uint64{}
	for _, name := range harmlessDevices {
		grants["/dev/"+name] = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_WRITE_FILE
	}
	if c.Sealed != "" {
		for _, path := range []string{c.Sealed, "/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache"} {
			grants[disk.Resolved(path)] = readFiles
		}
		return grants
	}
	rules := append(domain.Rules{{Path: "/dev", Access: sandbox.Hidden}}, c.Mounts...)
	mixed := map[string]bool{}
	for _, rule := range rules {
		for dir := rule.Path; rule.Access == sandbox.Hidden && dir != "/"; {
			dir = filepath.Dir(dir)
			mixed[dir] = true
		}
	}
	offer := func(path string) {
		if !mixed[path] && rules.Reach(path) != sandbox.Hidden {
			grants[path] = readFiles
		}
	}
	for dir := range mixed {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if entry.Type()&fs.ModeSymlink == 0 {
				offer(filepath.Join(dir, entry.Name()))
			}
		}
	}
	for _, rule := range rules {
		offer(rule.Path)
	}
	return grants
}

func readOnlyMount(path string) bool {
	var stat unix.Statfs_t
	return unix.Statfs(path, &stat) == nil && stat.Flags&unix.ST_RDONLY != 0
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
