//go:build unix

package adapters

import (
	"os"

	"golang.org/x/sys/unix"
)

// stampOf uses the time of the last change of any kind, which no program can set back.
func stampOf(path string) stamp {
	var info unix.Stat_t
	if unix.Lstat(path, &info) != nil {
		return stamp{}
	}
	return stamp{[2]uint64{uint64(info.Dev), info.Ino}, info.Size, info.Ctim.Nano()} //nolint:unconvert // Dev is narrower on macOS
}

func owned(path string) bool {
	var info unix.Stat_t
	return unix.Lstat(path, &info) == nil && int(info.Uid) == os.Geteuid()
}

// openFolder spares the calls with which os.Open looks for a way to poll.
func openFolder(dir string) (*os.File, error) {
	fd, err := unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), dir), nil
}

// lockFolder takes a lock that lasts until the file is closed or its process ends.
func lockFolder(dir string) (*os.File, error) {
	folder, err := openFolder(dir)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		folder.Close()
		return nil, err
	}
	return folder, nil
}
