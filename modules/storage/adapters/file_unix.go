//go:build unix

package adapters

import (
	"cmp"
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// lock takes a lock that ends with the process. NFS passes it to the server, provided that the file is
// open for writing.
func lock(log *os.File) error {
	err := unix.Flock(int(log.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return errLocked
	}
	return os.NewSyscallError("lock the log", err)
}

// unlock does not leave it to Close: a child that is just starting still shares the descriptor.
func unlock(log *os.File) { _ = unix.Flock(int(log.Fd()), unix.LOCK_UN) }

func removeLocked(f *file) error { return cmp.Or(os.Remove(f.Name()), f.Close()) }

func syncFolder(path string) error {
	err := syncFile(path, os.O_RDONLY)
	if errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported) { // not every file system has it
		return nil
	}
	return err
}

// stat gives a file's size and time of change. It spares the kernel the folder's path, once for each thread.
func stat(dir *os.File, name string) (size, modified int64, err error) {
	var info unix.Stat_t
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		err = unix.Fstatat(int(dir.Fd()), name, &info, 0)
	}
	return info.Size, info.Mtim.Nano(), err
}
