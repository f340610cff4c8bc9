package adapters

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	checkpoint "github.com/lintel/lintel/modules/checkpoint/contract"
)

// roaming is a workspace's store whose Undo and Diff also find the turns that a thread took in other folders.
type roaming struct{ *store }

// Roaming is New for a thread, which may have changed its working folder for a turn or for good.
func Roaming(parts Parts) checkpoint.Store { return roaming{newStore(parts)} }

// visited gives this store and the others that have a turn of the thread. All name paths from this one's folder.
func (r roaming) visited(threadID string) []*store {
	stores, all := []*store{r.store}, filepath.Dir(r.dir)
	entries, _ := os.ReadDir(all) // there is none before the first checkpoint
	for _, entry := range entries {
		other := storeIn(filepath.Join(all, entry.Name()), r.Parts)
		if !entry.IsDir() || other.dir == r.dir {
			continue
		}
		open, _ := other.list("open") // another workspace's trouble must not stop this one's undo
		ended, _ := other.list("turns")
		if slices.ContainsFunc(append(open, ended...), func(k key) bool { return k.thread == threadID }) {
			stores = append(stores, other)
		}
	}
	return stores
}

// Diff implements checkpoint.Store.
func (r roaming) Diff(ctx context.Context, threadID string) (all []protocol.FileUpdate, err error) {
	for _, s := range r.visited(threadID) {
		updates, err := s.Diff(ctx, threadID)
		if err != nil {
			return nil, err
		}
		all = append(all, updates...)
	}
	return all, nil
}

// Undo implements checkpoint.Store. It refuses what would span stores, which could not go back whole or not at all.
func (r roaming) Undo(ctx context.Context, params protocol.UndoParams) (protocol.Undo, error) {
	forUndo, forRedo, spanned := r.store, r.store, 0
	var newest string
	var undone time.Time
	for _, s := range r.visited(params.ThreadID) {
		if err := s.history(ctx, func(undos []undo, _ []key) error {
			for _, u := range undos {
				if u.ThreadID == params.ThreadID && u.At.After(undone) {
					forRedo, undone = s, u.At
				}
			}
			keys, err := s.standing(params.ThreadID, undos)
			if last := len(keys) - 1; last >= 0 && keys[last].turn >= params.BeforeTurnID {
				if spanned++; keys[last].turn > newest {
					forUndo, newest = s, keys[last].turn
				}
			}
			return err
		}); err != nil {
			return protocol.Undo{}, err
		}
	}
	switch {
	case params.Redo:
		return forRedo.Undo(ctx, params)
	case params.BeforeTurnID != "" && spanned > 1:
		return protocol.Undo{}, protocol.Errorf(protocol.CodeConflict, "these turns ran in %d working folders, so nothing was changed; undo their files one turn at a time first", spanned)
	}
	return forUndo.Undo(ctx, params)
}
