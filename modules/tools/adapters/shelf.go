package adapters

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	maxSaved   = 8 << 20 // bytes of one file
	shelfFiles = 32      // of one thread
	shelfLife  = 7 * 24 * time.Hour
)

// Shelf is the folder in which one thread keeps output that is too long for the model. Its siblings are
// those of other threads. The empty Shelf keeps nothing.
type Shelf string

// Save keeps a whole text, and returns a phrase that says where, or why not.
func (s Shelf) Save(text string) string {
	file := s.create()
	defer file.close()
	file.add(text)
	return file.phrase()
}

// saved is one file on the shelf.
type saved struct {
	file *os.File
	size int
	err  error
}

func (s Shelf) create() *saved {
	if s == "" {
		return &saved{err: errors.New("this thread stays off the disk")}
	}
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return &saved{err: err}
	}
	s.prune()
	file, err := os.CreateTemp(string(s), "*.log")
	return &saved{file: file, err: err}
}

// prune makes room. What it cannot remove now, it meets again next time.
func (s Shelf) prune() {
	files := oldestFirst(string(s))
	for _, file := range files[:max(0, len(files)-shelfFiles+1)] {
		_ = os.Remove(filepath.Join(string(s), file.Name()))
	}
	parent := filepath.Dir(string(s))
	for _, other := range oldestFirst(parent) {
		if time.Since(other.ModTime()) > shelfLife && other.Name() != filepath.Base(string(s)) {
			_ = os.RemoveAll(filepath.Join(parent, other.Name()))
		}
	}
}

func oldestFirst(dir string) (infos []os.FileInfo) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b os.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	return infos
}

func (f *saved) add(text string) {
	if room := maxSaved - f.size; room > 0 && f.err == nil {
		_, f.err = f.file.WriteString(text[:min(len(text), room)])
	}
	f.size += len(text)
}

func (f *saved) close() {
	if f != nil && f.file != nil {
		f.file.Close()
	}
}

func (f *saved) phrase() string {
	switch {
	case f == nil:
		return ""
	case f.err != nil:
		return fmt.Sprintf("; they could not be saved: %v", f.err)
	case f.size > maxSaved:
		return fmt.Sprintf("; the first %d MiB are in %s", maxSaved>>20, f.file.Name())
	}
	return "; the whole text is in " + f.file.Name()
}
