package adapters

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/checkpoint/domain"
	patch "github.com/lintel/lintel/modules/patch/contract"
)

// Past these sizes, for one file and for all, a change is listed without its diff.
const (
	maxDiffed      = 8 << 20
	maxDiffedTotal = 32 << 20
)

// obstacle returns the file or link that stands where a folder above path should be, if any.
func obstacle(path string) string {
	dir := filepath.Dir(path)
	if dir == path {
		return ""
	}
	if above := obstacle(dir); above != "" {
		return above
	}
	if entry, exists := look(dir); exists && !entry.Mode.IsDir() {
		return dir
	}
	return ""
}

func reachable(path string) bool { return obstacle(path) == "" }

// present gives what a path holds, and false if that cannot be told.
func present(path string) (domain.State, bool) {
	if !reachable(path) {
		return domain.State{}, true
	}
	entry, file := read(path, patch.MaxFileSize, nil)
	if file != nil {
		entry.State = stateOf(file)
	}
	return entry.State, !entry.Skipped
}

// aliases finds the paths that differ only in case and are one file. After a rename of that kind,
// removing the new name would remove the file.
func aliases(steps []domain.Step) map[string]bool {
	found, spellings := map[string]bool{}, map[string]string{}
	for _, step := range steps {
		path := string(step.Path)
		if other, ok := spellings[strings.ToLower(path)]; ok && other != path {
			a, _ := os.Lstat(path)
			b, _ := os.Lstat(other)
			if os.SameFile(a, b) {
				found[path], found[other] = true, true
			}
		}
		spellings[strings.ToLower(path)] = path
	}
	return found
}

// rewind works out how far the steps can be taken back without harm to anything else on disk.
func rewind(steps []domain.Step) domain.Rewind {
	r, aliased := domain.Back(steps, present), aliases(steps)
	cleared := map[string]bool{}
	for _, step := range r.Steps {
		cleared[string(step.Path)] = !step.After.HasContent()
	}
	r.Steps = slices.DeleteFunc(r.Steps, func(step domain.Step) bool {
		path := string(step.Path)
		inTheWay := obstacle(path)
		blocked := inTheWay != "" && !cleared[inTheWay]
		if step.Before.Mode.IsDir() && step.After.HasContent() {
			blocked = filepath.WalkDir(path, func(path string, e fs.DirEntry, err error) error {
				if err == nil && !e.IsDir() && !cleared[path] {
					return fs.ErrExist
				}
				return err
			}) != nil
		}
		if blocked = blocked || aliased[path]; blocked {
			r.Kept = append(r.Kept, path)
		}
		return blocked
	})
	slices.Sort(r.Kept)
	return r
}

func (s *store) change(step domain.Step) (patch.Change, error) {
	before, errBefore := s.content.get(step.Before)
	after, errAfter := s.content.get(step.After)
	if err := errors.Join(errBefore, errAfter); err != nil {
		return patch.Change{}, fmt.Errorf("read the checkpoint of %s: %w", step.Path, err)
	}
	return patch.Change{Path: string(step.Path), Before: before, After: after}, nil
}

// restore changes all files or none, and then sees to the folders.
func (s *store) restore(steps []domain.Step) (notes []string, err error) {
	plan := patch.Plan{Dir: s.Dir}
	for _, step := range steps {
		change, err := s.change(step)
		if err != nil {
			return nil, err
		}
		plan.Changes = append(plan.Changes, change)
	}
	// A folder that the turn made read-only must not stand in the way of its files.
	unlock := func(extra fs.FileMode) {
		for _, step := range steps {
			if mode := step.Before.Mode; mode.IsDir() && mode&0o700 != 0o700 {
				_ = os.Chmod(string(step.Path), mode|extra) // Apply says so if it was needed
			}
		}
	}
	unlock(0o700)
	if err := s.Patches.Apply(plan); err != nil {
		unlock(0)
		return nil, err
	}
	for _, step := range slices.Backward(steps) {
		switch path := string(step.Path); {
		case step.After.Mode.IsDir():
			if err := errors.Join(os.MkdirAll(path, 0o777), os.Chmod(path, step.After.Mode)); err != nil {
				notes = append(notes, "a folder could not be restored: "+err.Error())
			}
		case step.Before.Mode.IsDir() && !step.After.HasContent() && reachable(path):
			_ = os.Remove(path) // it stays if it holds anything else
		}
	}
	return notes, nil
}

// describe shows the steps that concern files.
func (s *store) describe(steps []domain.Step) ([]protocol.FileUpdate, error) {
	plan, deleted := patch.Plan{Dir: s.Dir}, map[domain.Hash]string{}
	for _, step := range steps {
		if step.Before.HasContent() && !step.After.HasContent() {
			deleted[step.Before.Hash] = string(step.Path)
		}
	}
	var listed []protocol.FileUpdate
	var total int64
	for _, step := range steps {
		if !step.Before.HasContent() && !step.After.HasContent() {
			continue
		}
		before, _ := look(s.content.path(step.Before.Hash))
		after, _ := look(s.content.path(step.After.Hash))
		if max(before.Size, after.Size) > maxDiffed || total > maxDiffedTotal {
			kind := "update"
			if !step.Before.HasContent() {
				kind = "add"
			} else if !step.After.HasContent() {
				kind = "delete"
			}
			listed = append(listed, protocol.FileUpdate{Path: string(step.Path), Kind: protocol.ChangeKind{Type: kind}})
			continue
		}
		total += before.Size + after.Size
		change, err := s.change(step)
		if err != nil {
			return nil, err
		}
		if after.Size > 0 {
			change.MovedFrom = deleted[step.After.Hash]
		}
		plan.Changes = append(plan.Changes, change)
	}
	return append(s.Patches.Describe(plan), listed...), nil
}
