// Package adapters keeps checkpoints in the state folder, one folder for each workspace:
//
//	content/  each version of a file, by hash
//	index     the latest snapshot, which spares the next one from reading unchanged files
//	growth    what was added to content since it was pruned
//	pruned    the newest turn that pruning has removed
//	open/     the journals, snapshots and locks of turns that have not ended
//	turns/    the journals of turns that changed files
//	undone    the undos that can be redone
package adapters

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	checkpoint "github.com/lintel/lintel/modules/checkpoint/contract"
	"github.com/lintel/lintel/modules/checkpoint/domain"
	patch "github.com/lintel/lintel/modules/patch/contract"
	workspace "github.com/lintel/lintel/modules/workspace/contract"
)

// Parts are what a store is made from.
type Parts struct {
	checkpoint.Settings
	// Home is the state folder and Dir the workspace, both absolute and free of links.
	Home, Dir string
	// AddDirs are further folders that commands may change.
	AddDirs []string
	// Running reports whether background commands still run.
	Running func() bool
	Patches patch.Engine
	Walk    workspace.Walk
}

type store struct {
	Parts
	dir     string
	content content
}

// New returns the store of a workspace, and touches no file.
func New(parts Parts) checkpoint.Store { return newStore(parts) }

func newStore(parts Parts) *store {
	name := sha256.Sum256([]byte(parts.Dir))
	return storeIn(filepath.Join(parts.Home, "checkpoints", fmt.Sprintf("%x", name[:12])), parts)
}

func storeIn(dir string, parts Parts) *store {
	s := &store{Parts: parts, dir: dir}
	s.content.dir = s.path("content")
	return s
}

func (s *store) path(elements ...string) string {
	return filepath.Join(s.dir, filepath.Join(elements...))
}

func (s *store) limit() int64 {
	if s.CheckpointMaxMB <= 0 {
		return checkpoint.DefaultMaxMB << 20
	}
	return int64(min(s.CheckpointMaxMB, 1<<30)) << 20
}

// roots are the folders to take snapshots of. The error names those that are too wide.
func (s *store) roots() (roots []domain.Path, err error) {
	home, _ := os.UserHomeDir()
	home, _ = filepath.EvalSymlinks(home)
	for _, dir := range append([]string{s.Dir}, s.AddDirs...) {
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(s.Dir, dir)
		}
		if real, err := filepath.EvalSymlinks(dir); err == nil {
			dir = real
		}
		if dir == filepath.Dir(dir) || domain.Within(dir, home) || dir == s.Home {
			err = errors.Join(err, fmt.Errorf("no snapshot is taken of %s, because it holds the home folder", dir))
		} else {
			roots = append(roots, domain.Path(dir))
		}
	}
	return roots, err
}

// use keeps other processes from pruning until the lock is closed.
func (s *store) use(ctx context.Context) (*flock.Flock, error) {
	if err := os.MkdirAll(filepath.Dir(s.dir), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(s.dir + ".lock")
	if _, err := lock.TryRLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(s.path("open"), 0o700); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

// key names a turn's files.
type key struct{ turn, thread string }

const journalSuffix = ".jsonl"

func (k key) String() string { return url.QueryEscape(k.turn) + "," + url.QueryEscape(k.thread) }

// list gives the turns that have a journal in a folder, the oldest first.
func (s *store) list(folder string) ([]key, error) {
	entries, err := os.ReadDir(s.path(folder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var keys []key
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), journalSuffix); ok {
			turn, thread, _ := strings.Cut(name, ",")
			turn, _ = url.QueryUnescape(turn)
			thread, _ = url.QueryUnescape(thread)
			keys = append(keys, key{turn, thread})
		}
	}
	slices.SortFunc(keys, func(a, b key) int { return cmp.Compare(a.turn, b.turn) })
	return keys, nil
}

func (s *store) journalPath(folder string, k key) string {
	return s.path(folder, k.String()+journalSuffix)
}

func (s *store) record(folder string, k key) (*domain.Record, error) {
	journal, err := os.ReadFile(s.journalPath(folder, k))
	return domain.ReadRecord(journal), err
}

// loadSnapshot takes a missing or damaged snapshot for one that knows nothing.
func loadSnapshot(path string) domain.Snapshot {
	data, _ := os.ReadFile(path)
	return domain.DecodeSnapshot(data)
}
