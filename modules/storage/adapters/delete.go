package adapters

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/lintel/lintel/modules/storage/app"
)

// Delete also removes the threads of the thread's subagents, which no list would ever show again.
func (s *store) Delete(id string) error {
	if m := s.memory(id); m != nil && m.open.Load() {
		return failed("delete", id, errLocked)
	} else if m != nil {
		return m.Close()
	}
	// A thread without a turn has neither text nor subagents. Leaving one deletes it, and must not wait for the index.
	unused := false
	_ = s.read(id, func(r app.Reader) error {
		summary, err := r.Summary()
		unused = err == nil && summary.Used.IsZero()
		return nil
	})
	if err := s.remove(id); err != nil || unused {
		return failed("delete", id, err)
	}
	ctx := context.Background()
	var faults []error
	err := s.withIndex(ctx, func(x index) error {
		var child string
		return x.each(ctx, `WITH RECURSIVE family (id) AS (SELECT ?1 UNION SELECT threads.id FROM threads JOIN family ON parent = family.id)
			SELECT id FROM family WHERE id != ?1`, []any{id}, func() {
			if err := s.remove(child); !errors.Is(err, errUnknown) {
				faults = append(faults, failed("delete the subagent's", child, err))
			}
		}, &child)
	})
	if err == nil && len(faults) > 0 {
		err = s.withIndex(ctx, func(index) error { return nil }) // which forgets them
	}
	return errors.Join(failed("update the index for", id, err), errors.Join(faults...))
}

func (s *store) remove(id string) error {
	f, err := s.open(id, os.O_RDWR)
	if err != nil {
		return err
	}
	return errors.Join(f.remove(), os.RemoveAll(f.Name()+tornSuffix), os.RemoveAll(filepath.Join(s.home, "output", id)))
}
