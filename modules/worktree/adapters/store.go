// Package adapters keeps worktrees in the state folder:
//
//	worktrees/ID          the linked worktree, which its thread may write
//	origins/ID/record     what each of its files held when it was copied or last merged
//	origins/ID/BLOB       those contents, where the commit has them not
//	origins/ID/lock       held by each thread that works there
package adapters

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/lintel/lintel/contracts/protocol"
	disk "github.com/lintel/lintel/modules/disk/contract"
	workspace "github.com/lintel/lintel/modules/workspace/contract"
	worktree "github.com/lintel/lintel/modules/worktree/contract"
)

const lockPoll = 5 * time.Millisecond

type store struct {
	home string
	walk workspace.Walk
}

// New touches no file. Home is the state folder, absolute and free of links.
func New(home string, walk workspace.Walk) worktree.Store { return store{home, walk} }

// record is all that is known of one worktree.
type record struct {
	ID string
	// Root is the repository's top folder, Origin the folder in it that was asked for, and Commit its HEAD then.
	Root, Origin, Commit string
	// Admin is git's own folder for the worktree.
	Admin string
	// Files has paths from the root, with forward slashes.
	Files map[string]state
}

func (s store) tree(id string) string { return filepath.Join(s.home, "worktrees", id) }

func (s store) kept(id, name string) string { return filepath.Join(s.home, "origins", id, name) }

func (s store) dir(r *record) string {
	rest, _ := filepath.Rel(r.Root, r.Origin) // one lies in the other
	return filepath.Join(s.tree(r.ID), rest)
}

// whole tells a worktree from one that was deleted by hand, in which every file would seem removed.
func (s store) whole(id string) bool {
	_, err := os.Lstat(filepath.Join(s.tree(id), ".git"))
	return err == nil
}

func (s store) ids() (ids []string) {
	entries, _ := os.ReadDir(filepath.Join(s.home, "origins")) // there is none before the first worktree
	for _, entry := range entries {
		if _, err := os.Stat(s.kept(entry.Name(), "record")); err == nil {
			ids = append(ids, entry.Name())
		}
	}
	return ids
}

func (s store) load(prefix string) (*record, error) {
	var found []string
	for _, id := range s.ids() {
		if prefix != "" && strings.HasPrefix(id, prefix) {
			found = append(found, id)
		}
	}
	if len(found) == 0 {
		return nil, protocol.Errorf(protocol.CodeNotFound, "there is no worktree %q; one whose changes are all merged is removed", prefix)
	}
	if len(found) > 1 {
		return nil, protocol.Errorf(protocol.CodeInvalid, "%d worktrees start with %q; give more of the id", len(found), prefix)
	}
	file, err := os.Open(s.kept(found[0], "record"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	r := &record{Files: map[string]state{}}
	if err := gob.NewDecoder(file).Decode(r); err != nil {
		return nil, fmt.Errorf("read the record of worktree %s: %w", found[0], err)
	}
	return r, nil
}

// save uses gob, since a file's name need not be UTF-8.
func (s store) save(r *record) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(r); err != nil {
		return err
	}
	return disk.Replace(s.kept(r.ID, "record"), data.Bytes(), disk.Synced)
}

func isMissing(err error) bool {
	return errors.Is(err, protocol.CodeNotFound) || errors.Is(err, fs.ErrNotExist)
}

func (s store) Holding(dir string) string {
	rest, ok := strings.CutPrefix(dir, s.tree("")+string(filepath.Separator))
	if !ok {
		return ""
	}
	id, _, _ := strings.Cut(rest, string(filepath.Separator))
	return id
}

func (s store) Enter(ctx context.Context, id, origin string) (string, func() error, error) {
	if _, err := os.Stat(s.kept(id, "")); err != nil && s.whole(id) {
		return "", nil, fmt.Errorf("the record of the worktree %s is gone; take what you need from it, and delete it", s.tree(id))
	}
	if err := os.MkdirAll(s.kept(id, ""), 0o700); err != nil {
		return "", nil, err
	}
	lock := flock.New(s.kept(id, "lock"))
	if _, err := lock.TryRLockContext(ctx, lockPoll); err != nil {
		return "", nil, err
	}
	r, err := s.load(id)
	if _, absent := os.Lstat(s.tree(id)); isMissing(err) || err == nil && absent != nil {
		if r, err = s.create(ctx, id, origin); err != nil {
			return "", nil, errors.Join(fmt.Errorf("make a worktree of %s: %w", origin, err), lock.Close(), s.erase(r))
		}
	}
	if err != nil {
		return "", nil, errors.Join(err, lock.Close())
	}
	return s.dir(r), func() error { return errors.Join(lock.Close(), s.tidy(id)) }, nil
}

func (s store) Read(ctx context.Context, id string) (protocol.Worktree, error) {
	r, err := s.load(id)
	if err != nil {
		return protocol.Worktree{}, err
	}
	return s.describe(ctx, r)
}

func (s store) describe(ctx context.Context, r *record) (protocol.Worktree, error) {
	changed, _, err := s.changes(ctx, r)
	return protocol.Worktree{ID: r.ID, Path: s.dir(r), Origin: r.Origin, Files: append([]string{}, changed...)}, err
}

func (s store) List(ctx context.Context, origin string) ([]protocol.Worktree, error) {
	all := []protocol.Worktree{}
	for _, id := range s.ids() {
		r, err := s.load(id)
		if err != nil || r.Origin != origin {
			continue
		}
		found, err := s.describe(ctx, r)
		if err != nil && !isMissing(err) {
			return nil, err
		}
		if err == nil {
			all = append(all, found)
		}
	}
	return all, nil
}

func (s store) Remove(ctx context.Context, params protocol.WorktreeRemoveParams) error {
	return s.removeIf(params.ID, func(r *record) error {
		if params.Force {
			return nil
		}
		changed, _, err := s.changes(ctx, r)
		if len(changed) > 0 {
			return protocol.Errorf(protocol.CodeConflict, "the worktree has changes that are not merged, in %d files; force its removal to lose them", len(changed))
		}
		return err
	})
}

// tidy removes a worktree that nobody uses, if it holds nothing that is not elsewhere.
func (s store) tidy(id string) error {
	err := s.removeIf(id, func(r *record) error {
		changed, ignored, err := s.changes(context.Background(), r)
		if len(changed) > 0 || ignored {
			return protocol.Errorf(protocol.CodeConflict, "it holds work")
		}
		return err
	})
	if _, refused := errors.AsType[*protocol.Error](err); refused {
		return nil
	}
	return err
}

func (s store) removeIf(id string, check func(*record) error) error {
	r, err := s.load(id)
	if err != nil {
		return err
	}
	lock := flock.New(s.kept(r.ID, "lock"))
	defer lock.Close()
	if free, err := lock.TryLock(); err != nil {
		return err
	} else if !free {
		return protocol.Errorf(protocol.CodeConflict, "a thread is working in the worktree %s", r.ID)
	}
	if err := check(r); err != nil {
		return err
	}
	// Without its record, a worktree that is half deleted cannot be taken for one whose files were removed.
	if err := errors.Join(os.Remove(s.kept(r.ID, "record")), lock.Close()); err != nil {
		return err
	}
	return s.erase(r)
}

func (s store) erase(r *record) error {
	return errors.Join(os.RemoveAll(s.tree(r.ID)), s.unlink(r), os.RemoveAll(s.kept(r.ID, "")))
}

// unlink takes turns with link, since git also trips over a worktree that goes while it adds another.
func (s store) unlink(r *record) error {
	lock := flock.New(s.kept("", "lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(r.Admin), lock.Close())
}
