package adapters

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// harmlessDevices are all of /dev that a command may open.
var harmlessDevices = [...]string{"null", "zero", "full", "random", "urandom", "tty"}

// mountDevices replaces /dev with one that has no disks and none of the user's terminals.
func mountDevices() error {
	harmless := map[string]int{}
	for _, name := range harmlessDevices {
		tree, err := cloneTree("/dev/" + name)
		if err != nil {
			return fmt.Errorf("bind /dev/%s: %w", name, err)
		}
		defer unix.Close(tree)
		harmless["/dev/"+name] = tree
	}
	for _, m := range []struct{ path, kind, options string }{
		{"/dev", "tmpfs", "mode=755,size=64k"},
		{"/dev/shm", "tmpfs", "mode=1777"},
		{"/dev/pts", "devpts", "newinstance,ptmxmode=666,mode=620"},
	} {
		if err := os.MkdirAll(m.path, 0o755); err != nil {
			return err
		}
		if err := unix.Mount(m.kind, m.path, m.kind, unix.MS_NOSUID, m.options); err != nil {
			return fmt.Errorf("mount %s: %w", m.path, err)
		}
	}
	for path, tree := range harmless {
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			return err
		}
		if err := attach(tree, path); err != nil {
			return fmt.Errorf("bind %s: %w", path, err)
		}
	}
	for name, target := range map[string]string{
		"ptmx": "pts/ptmx", "fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2",
	} {
		if err := os.Symlink(target, "/dev/"+name); err != nil {
			return err
		}
	}
	return nil
}
