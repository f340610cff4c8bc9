//go:build unix

package adapters

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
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

// Spell lists the folder only if the name answers in another case too, as on macOS or a Windows drive in WSL.
func (disk) Spell(path string) (string, error) {
	dir, name := filepath.Split(path)
	other := strings.ToUpper(name)
	if other == name {
		other = strings.ToLower(name)
	}
	if _, err := os.Lstat(dir + other); err != nil || other == name {
		return path, nil
	}
	if _, err := os.Lstat(path); err != nil {
		return path, nil
	}
	entries, _ := os.ReadDir(dir) // a folder that cannot be listed keeps the name as given
	stored := name
	for _, entry := range entries {
		if entry.Name() == name {
			return path, nil
		} else if strings.EqualFold(entry.Name(), name) {
			stored = entry.Name()
		}
	}
	return dir + stored, nil
}
