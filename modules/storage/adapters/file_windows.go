package adapters

import (
	"cmp"
	"errors"
	"math"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// lockedByte is far past any log's end, because a lock here also keeps readers out.
func lockedByte() *windows.Overlapped { return &windows.Overlapped{OffsetHigh: math.MaxInt32} }

func lock(log *os.File) error {
	err := windows.LockFileEx(windows.Handle(log.Fd()), windows.LOCKFILE_EXCLUSIVE_LOCK|windows.LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, lockedByte())
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return errLocked
	}
	return os.NewSyscallError("lock the log", err)
}

func unlock(log *os.File) { _ = windows.UnlockFileEx(windows.Handle(log.Fd()), 0, 1, 0, lockedByte()) }

// removeLocked closes first. If another process opens the log in between, Windows refuses to remove it.
func removeLocked(f *file) error { return cmp.Or(f.Close(), os.Remove(f.Name())) }

// syncFolder has nothing to do: NTFS journals a name with its file.
func syncFolder(string) error { return nil }

// stat gives a file's size and time of change.
func stat(dir *os.File, name string) (size, modified int64, err error) {
	info, err := os.Stat(filepath.Join(dir.Name(), name))
	if err != nil {
		return 0, 0, err
	}
	return info.Size(), info.ModTime().UnixNano(), nil
}
