//go:build unix

package adapters

import (
	"io/fs"
	"os"
	"syscall"
)

// openAsIs keeps an open from following a link or waiting on a pipe that took a file's place.
const openAsIs = syscall.O_NOFOLLOW | syscall.O_NONBLOCK

// umask can only be read by setting it, which is safe only before other goroutines create files.
var umask = func() fs.FileMode {
	mask := syscall.Umask(0o077)
	syscall.Umask(mask)
	return fs.FileMode(mask)
}()

// identify returns a value that is equal for all names of one file, and whether it has hard links.
func identify(_ string, info fs.FileInfo) (id any, linked bool) {
	s := info.Sys().(*syscall.Stat_t)
	return [2]any{s.Dev, s.Ino}, s.Nlink > 1
}

// inherit gives a new file the owner and group of the one that it replaces.
func inherit(f *os.File, old fs.FileInfo) error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	has, want := info.Sys().(*syscall.Stat_t), old.Sys().(*syscall.Stat_t)
	if has.Uid == want.Uid && has.Gid == want.Gid {
		return nil
	}
	return f.Chown(int(want.Uid), int(want.Gid))
}

func (disk) Spell(path string) (string, error) { return path, nil }
