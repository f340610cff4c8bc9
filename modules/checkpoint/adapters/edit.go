package adapters

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lintel/lintel/modules/checkpoint/domain"
	patch "github.com/lintel/lintel/modules/patch/contract"
)

// edit writes a plan down before it is applied, and afterwards what became of it.
func (t *turn) edit(plan patch.Plan) (done func(), err error) {
	var steps []domain.Step
	var changes []patch.Change
	// present holds the plan's paths and the folders above them; missing are those that the plan makes.
	present, missing := domain.Snapshot{Entries: map[string]domain.Entry{}}, map[string]bool{}
	for _, c := range plan.Changes {
		if slices.Contains(strings.Split(c.Path, string(filepath.Separator)), ".git") {
			err = errors.Join(err, fmt.Errorf("the change to %s cannot be undone, because undo never writes to .git", c.Path))
			continue
		}
		before, errBefore := t.store.content.put(c.Before)
		after, errAfter := t.store.content.put(c.After)
		if err := errors.Join(errBefore, errAfter); err != nil {
			return func() {}, fmt.Errorf("this change cannot be undone: %w", err)
		}
		steps, changes = append(steps, domain.Step{Path: domain.Path(c.Path), Before: before, After: after}), append(changes, c)
		if entry, exists := look(c.Path); exists {
			entry.State = before
			present.Entries[c.Path] = entry
		}
		for dir := filepath.Dir(c.Path); !missing[dir] && !present.Entries[dir].Mode.IsDir() && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if entry, _ := look(dir); entry.Mode.IsDir() {
				present.Entries[dir] = entry
			} else {
				missing[dir] = true
			}
		}
	}
	// The edit is about to cover the traces of what commands did to these paths.
	blame := t.journal.Blame(t.base, present)
	for _, c := range changes {
		blame.Judge(c.Path)
	}
	for dir := range missing {
		if t.base.Entries[dir].Mode.IsDir() {
			blame.Judge(dir)
		}
	}
	t.changes++
	t.edits++
	if failure := t.journal.write(domain.Line{Found: blame.Line.Found, Planned: steps}); failure != nil {
		err = fmt.Errorf("this change cannot be undone: %w", failure)
	}
	return t.once(func() {
		t.edits--
		var outcome domain.Line
		for i, c := range changes {
			step := steps[i]
			if mode, ok := written(c.Path, c.After); !ok {
				outcome.Failed = append(outcome.Failed, step)
			} else if mode != step.After.Mode {
				step.Before, step.After.Mode = step.After, mode
				outcome.Planned = append(outcome.Planned, step)
			}
		}
		for dir := range missing {
			if entry, _ := look(dir); entry.Mode.IsDir() {
				outcome.Planned = append(outcome.Planned, domain.Step{Path: domain.Path(dir), After: entry.State})
			}
		}
		if len(outcome.Failed)+len(outcome.Planned) > 0 {
			_ = t.journal.write(outcome) // without it, undo still compares each file first
		}
	}), err
}

// written reports whether a path holds the wanted content, and gives its mode, since some file systems
// keep none.
func written(path string, want *patch.File) (fs.FileMode, bool) {
	if want == nil {
		entry, exists := look(path)
		return 0, !exists || entry.Mode.IsDir() || !reachable(path)
	}
	entry, file := read(path, patch.MaxFileSize, nil)
	return entry.Mode, file != nil && bytes.Equal(file.Data, want.Data)
}
