package adapters

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const privatePrefix = "lintel-box-"

// claimPrivate makes a thread's own folder. The lock tells other threads that it is in use.
func claimPrivate(dir string, subfolders ...string) (lock *os.File, err error) {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	if lock, err = lockFolder(dir); err != nil {
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	}
	for _, sub := range subfolders {
		if err := os.Mkdir(sub, 0o700); err != nil {
			lock.Close()
			return nil, err
		}
	}
	go pruneAbandoned(filepath.Dir(dir))
	return lock, nil
}

// pruneAbandoned removes the folders of threads that a power cut gave no time to clean up.
func pruneAbandoned(parent string) {
	names, _, _ := list(parent)
	for _, name := range names {
		dir := filepath.Join(parent, name)
		if !strings.HasPrefix(name, privatePrefix) || !owned(dir) {
			continue
		}
		// A young one may be about to be locked.
		if info, err := os.Lstat(dir); err != nil || time.Since(info.ModTime()) < time.Hour {
			continue
		}
		if lock, err := lockFolder(dir); err == nil {
			_ = removeAll(dir)
			lock.Close()
		}
	}
}

// removeAll also removes the folders that a command has locked.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// share puts content where commands can read it. A file never changes, since a running command may use it.
func (l *layout) share(content string) (path string, err error) {
	path = filepath.Join(l.shared(), fmt.Sprintf("%.8x", sha256.Sum256([]byte(content))))
	if stampOf(path).size != int64(len(content)) {
		err = os.WriteFile(path, []byte(content), 0o600)
	}
	return path, err
}
