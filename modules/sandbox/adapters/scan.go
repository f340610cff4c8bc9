package adapters

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/lintel/lintel/modules/sandbox/domain"
)

const (
	maxFolders = 250_000
	// fewFolders are checked by their times before each command. Watching them would cost more.
	fewFolders = 200
)

// scan knows the suspicious names in one tree. It reads the tree once, and afterwards only the
// folders that changed. All threads that work in the tree share it.
type scan struct {
	root       string
	repository bool // the root had a .git before any command could make one
	users      int  // guarded by scans
	dropped    atomic.Bool

	mu      sync.Mutex
	folders map[string][]string // each with the names of its subfolders
	found   map[string][]string // by folder: the names of suspicious files and .git, or "." if it is unreadable
	polled  map[string]stamp    // the folders that the watcher does not cover
	watcher watcher
}

var scans struct {
	sync.Mutex
	byRoot map[string]*scan
}

func shareScan(root string) *scan {
	scans.Lock()
	defer scans.Unlock()
	s := scans.byRoot[root]
	if s == nil {
		if scans.byRoot == nil {
			scans.byRoot = map[string]*scan{}
		}
		s = &scan{root: root, repository: isRepository(filepath.Join(root, ".git"))}
		scans.byRoot[root] = s
	}
	s.users++
	return s
}

func (s *scan) release() {
	scans.Lock()
	defer scans.Unlock()
	if s.users--; s.users > 0 {
		return
	}
	delete(scans.byRoot, s.root)
	s.dropped.Store(true)
	go func() { // the kernel takes its time over this
		s.mu.Lock()
		defer s.mu.Unlock()
		s.watcher.close()
	}()
}

// paths are the findings as of now.
func (s *scan) paths() (paths []string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	changed, replaced, complete := s.watcher.events()
	if !complete || s.folders == nil {
		s.folders, s.found, s.polled = map[string][]string{}, map[string][]string{}, map[string]stamp{}
		s.read(s.root)
	}
	for _, dir := range replaced {
		s.forget(dir)
	}
	for dir, was := range s.polled {
		if was == (stamp{}) || was != stampOf(dir) {
			changed = append(changed, dir)
		}
	}
	slices.Sort(changed)
	for _, dir := range slices.Compact(changed) {
		if _, known := s.folders[dir]; known {
			s.read(dir)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(s.found)) {
		for _, name := range s.found[dir] {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	if s.dropped.Load() {
		err = errClosed
	} else if len(s.folders) >= maxFolders {
		err = fmt.Errorf("%s has over %d folders, too many to search for secrets", s.root, maxFolders)
	}
	return paths, err
}

// read lists a folder, and all beneath it that are new.
func (s *scan) read(dir string) {
	if s.dropped.Load() || len(s.folders) >= maxFolders {
		return
	}
	_, polled := s.polled[dir]
	if polled || len(s.folders) < fewFolders || !s.watcher.add(dir) {
		s.polled[dir] = stampOf(dir).settled()
	}
	subfolders, found, err := list(dir)
	if errors.Is(err, fs.ErrPermission) {
		s.polled[dir] = stamp{}
		if owned(dir) { // a command could open it up again
			found = []string{"."}
		}
	}
	if dir == s.root && s.repository { // it is a mount of its own, into which nothing can be moved
		subfolders = slices.DeleteFunc(subfolders, func(name string) bool { return name == ".git" })
	}
	for _, name := range s.folders[dir] {
		if _, kept := slices.BinarySearch(subfolders, name); !kept {
			s.forget(filepath.Join(dir, name))
		}
	}
	s.folders[dir] = subfolders
	if s.found[dir] = found; found == nil {
		delete(s.found, dir)
	}
	_, polled = s.polled[dir]
	for _, name := range subfolders {
		sub := filepath.Join(dir, name)
		if _, known := s.folders[sub]; known {
			// Without events, only its identity tells that another folder has taken this name.
			if _, also := s.polled[sub]; also || !polled || s.watcher.watches(sub) {
				continue
			}
			s.forget(sub)
		}
		s.read(sub)
	}
}

func (s *scan) forget(dir string) {
	for _, name := range s.folders[dir] {
		s.forget(filepath.Join(dir, name))
	}
	delete(s.folders, dir)
	delete(s.found, dir)
	delete(s.polled, dir)
}

func noteworthy(name string) bool { return name == ".git" || domain.ByName(name) != domain.Innocent }

// list follows no links. Its subfolders are sorted.
func list(dir string) (subfolders, found []string, err error) {
	folder, err := openFolder(dir)
	if err != nil {
		return nil, nil, err
	}
	defer folder.Close()
	entries, err := folder.ReadDir(-1)
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() {
			subfolders = append(subfolders, name)
		}
		if name == ".git" || !entry.IsDir() && noteworthy(name) {
			found = append(found, name)
		}
	}
	slices.Sort(subfolders)
	return subfolders, found, err
}
