package adapters

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/lintel/lintel/modules/checkpoint/domain"
	disk "github.com/lintel/lintel/modules/disk/contract"
)

// abandoned is how long the checkpoints of a workspace outlast its last change.
const abandoned = 30 * 24 * time.Hour

// noteGrowth tells whichever process prunes next how much this one has stored.
func (s *store) noteGrowth() error {
	added := s.content.added.Swap(0)
	if added == 0 {
		return nil
	}
	file, err := os.OpenFile(s.path("growth"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, added)
	return errors.Join(err, file.Close())
}

// prune sweeps the store when it has grown by an eighth of its limit, unless it is in use.
func (s *store) prune() error {
	s.removeAbandoned()
	text, _ := os.ReadFile(s.path("growth"))
	var growth int64
	for field := range strings.FieldsSeq(string(text)) {
		added, _ := strconv.ParseInt(field, 10, 64)
		growth += added
	}
	if growth <= s.limit()/8 {
		return nil
	}
	lock := flock.New(s.dir + ".lock")
	if locked, err := lock.TryLock(); !locked {
		return err
	}
	defer lock.Close()
	if killed, err := s.list("open"); err != nil || len(killed) > 0 {
		return err // the next turn settles them first
	}
	if err := s.sweep(); err != nil {
		return fmt.Errorf("prune checkpoints: %w", err)
	}
	return os.RemoveAll(s.path("growth"))
}

// sweep keeps the index, the newest turn and as many before it as leave room to grow, and removes the rest.
func (s *store) sweep() error {
	keys, err := s.list("turns")
	if err != nil {
		return err
	}
	undos, err := s.undos()
	if err != nil {
		return err
	}
	needed, size := map[string]bool{}, int64(0)
	// need gives the files that were not needed before.
	need := func(states ...domain.State) (fresh []string) {
		for _, state := range states {
			if path := s.content.path(state.Hash); state.HasContent() && !needed[path] {
				entry, _ := look(path)
				needed[path], size, fresh = true, size+entry.Size, append(fresh, path)
			}
		}
		return fresh
	}
	for _, entry := range loadSnapshot(s.path("index")).Entries {
		need(entry.State)
	}
	for i, k := range slices.Backward(keys) {
		record, err := s.record("turns", k)
		if err != nil {
			return err
		}
		var fresh []string
		for _, step := range record.Steps {
			fresh = append(fresh, need(step.Before, step.After)...)
		}
		if size > s.limit()-s.limit()/8 && i < len(keys)-1 {
			for _, path := range fresh {
				delete(needed, path)
			}
			if err := s.forget(keys[:i+1], undos); err != nil {
				return err
			}
			break
		}
	}
	return filepath.WalkDir(s.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || needed[path] || !domain.Within(s.content.dir, path) && filepath.Ext(path) != ".tmp" {
			return err
		}
		return os.Remove(path)
	})
}

// forget removes the oldest turns. An undo that reaches back to one goes too, with its other turns.
func (s *store) forget(keys []key, undos []undo) error {
	horizon := keys[len(keys)-1].turn
	undos = slices.DeleteFunc(undos, func(u undo) bool {
		if u.TurnIDs[0] > horizon {
			return false
		}
		for _, turn := range u.TurnIDs {
			keys = append(slices.Clip(keys), key{turn, u.ThreadID})
		}
		return true
	})
	if err := disk.Replace(s.path("pruned"), []byte(horizon), disk.Unsynced); err != nil {
		return err
	}
	for _, k := range keys {
		if err := os.RemoveAll(s.journalPath("turns", k)); err != nil {
			return err
		}
	}
	data, err := json.Marshal(undos)
	if err != nil {
		return err
	}
	return disk.Replace(s.path("undone"), data, disk.Unsynced)
}

// removeAbandoned does what it can; what remains is tried again next time.
func (s *store) removeAbandoned() {
	others, _ := os.ReadDir(filepath.Dir(s.dir))
	for _, other := range others {
		dir := filepath.Join(filepath.Dir(s.dir), other.Name())
		if used, err := os.Stat(filepath.Join(dir, "open")); err != nil || time.Since(used.ModTime()) < abandoned {
			continue
		}
		lock := flock.New(dir + ".lock")
		if locked, _ := lock.TryLock(); locked {
			_ = errors.Join(os.RemoveAll(dir), lock.Close())
		}
	}
}
