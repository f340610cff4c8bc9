package adapters

import (
	"context"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"github.com/lintel/lintel/modules/permission/domain"
	workspace "github.com/lintel/lintel/modules/workspace/contract"
)

// uncovered is a Place's Uncovered. It walks as a checkpoint would, but only towards the targets and inside them.
func (from Sources) uncovered(root string, targets []string) (lost string) {
	// named holds the targets that exist, and above lists them by each folder on their way.
	named, above := map[string]bool{}, map[string][]string{}
	for _, target := range targets {
		name, err := filepath.Rel(root, target)
		if _, missing := os.Lstat(target); err != nil || missing != nil {
			continue
		}
		name = filepath.ToSlash(name)
		named[name] = true
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			above[dir] = append(above[dir], name)
		}
	}
	if len(named) == 0 {
		return ""
	}
	removed := func(name string) bool {
		for ; name != "." && !named[name]; name = path.Dir(name) {
		}
		return named[name]
	}
	var mu sync.Mutex
	// Only the names from entry down say what a file is: a tracked folder called release holds source.
	note := func(entry, name string) {
		mu.Lock()
		defer mu.Unlock()
		if (lost == "" || name < lost) && !domain.Rebuilt(path.Base(entry)+name[len(entry):]) && matters(filepath.Join(root, name)) {
			lost = name
		}
	}
	ignored := func(e workspace.Entry) {
		if removed(e.Path) {
			note(e.Path, e.Path)
		}
		for _, name := range above[e.Path] {
			note(e.Path, name)
		}
	}
	narrow := workspace.Options{Skipped: ignored, Only: func(name string) bool { return above[name] != nil || removed(name) }}
	// A workspace that cannot be listed has nothing that a command could remove.
	_ = from.Walk(context.Background(), root, narrow, func(e workspace.Entry) error {
		switch inside := removed(e.Path); {
		case inside && e.IsDir():
			if info, err := os.Lstat(filepath.Join(root, e.Path, ".git")); err == nil && info.IsDir() {
				note(e.Path, e.Path+"/.git")
			}
		case inside:
			if info, err := e.Info(); err == nil && info.Size() > from.MaxUndone {
				note(e.Path, e.Path)
			}
		}
		return nil
	})
	return lost
}

// matters leaves out links, what is empty, and compiled programs, which may have any name.
func matters(name string) bool {
	info, err := os.Lstat(name)
	if err != nil || !info.IsDir() && (!info.Mode().IsRegular() || info.Size() == 0) {
		return false
	}
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe may have taken its place
	if err != nil {
		return true
	}
	defer file.Close()
	if info.IsDir() {
		_, err := file.Readdirnames(1)
		return !errors.Is(err, io.EOF)
	}
	var magic [4]byte
	_, _ = file.Read(magic[:]) // what cannot be read is no program
	return !slices.Contains([]string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"}, string(magic[:]))
}
