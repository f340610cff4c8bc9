package adapters

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/lintel/lintel/contracts/protocol"
	checkpoint "github.com/lintel/lintel/modules/checkpoint/contract"
	"github.com/lintel/lintel/modules/checkpoint/domain"
	disk "github.com/lintel/lintel/modules/disk/contract"
	patch "github.com/lintel/lintel/modules/patch/contract"
)

// undo is one that can be redone, by taking back its own steps.
type undo struct {
	ThreadID string        `json:"threadId"`
	TurnIDs  []string      `json:"turnIds"`
	Steps    []domain.Step `json:"steps"`
	// At orders the undos of a thread that has worked in several folders.
	At time.Time `json:"at,omitzero"`
}

// undos gives the oldest first.
func (s *store) undos() (undos []undo, err error) {
	data, err := os.ReadFile(s.path("undone"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &undos)
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", s.path("undone"), err)
	}
	return undos, nil
}

// standing gives the turns of a thread that are not undone. An empty id means the thread of the newest.
func (s *store) standing(threadID string, undos []undo) ([]key, error) {
	keys, err := s.list("turns")
	keys = slices.DeleteFunc(keys, func(k key) bool {
		return slices.ContainsFunc(undos, func(u undo) bool { return u.ThreadID == k.thread && slices.Contains(u.TurnIDs, k.turn) })
	})
	if threadID == "" && len(keys) > 0 {
		threadID = keys[len(keys)-1].thread
	}
	return slices.DeleteFunc(keys, func(k key) bool { return k.thread != threadID }), err
}

// sum joins the records of turns.
func (s *store) sum(keys []key) (*domain.Record, error) {
	sum := &domain.Record{}
	for _, k := range keys {
		record, err := s.record("turns", k)
		if err != nil {
			return nil, err
		}
		sum.Add(domain.Line{Found: record.Steps, Missed: record.Missed})
		sum.Ran = sum.Ran || record.Ran
		for _, note := range record.Notes {
			sum.Add(domain.Line{Note: note})
		}
	}
	return sum, nil
}

// history runs f while nobody else undoes or prunes, and after killed turns are settled.
func (s *store) history(ctx context.Context, f func(undos []undo, live []key) error) error {
	use, err := s.use(ctx)
	if err != nil {
		return err
	}
	defer use.Close()
	lock := flock.New(s.path("undone.lock"))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	live, err := s.recover(ctx)
	if err != nil {
		return err
	}
	undos, err := s.undos()
	if err != nil {
		return err
	}
	return f(undos, live)
}

// Diff implements checkpoint.Store.
func (s *store) Diff(ctx context.Context, threadID string) (updates []protocol.FileUpdate, err error) {
	err = s.history(ctx, func(undos []undo, _ []key) error {
		keys, err := s.standing(threadID, undos)
		if err != nil {
			return err
		}
		sum, err := s.sum(keys)
		if err == nil {
			updates, err = s.describe(domain.Net(sum.Steps))
		}
		return err
	})
	return updates, err
}

// Undo implements checkpoint.Store.
func (s *store) Undo(ctx context.Context, params protocol.UndoParams) (result protocol.Undo, err error) {
	err = s.history(ctx, func(undos []undo, live []key) error {
		var chosen undo
		if params.Redo {
			chosen, undos, err = s.chooseRedo(params, undos)
		} else {
			chosen, result.Notes, err = s.chooseUndo(params, undos)
		}
		// With no thread named and none found, a turn that still runs is the one that is meant.
		thread := cmp.Or(chosen.ThreadID, params.ThreadID)
		if slices.ContainsFunc(live, func(k key) bool { return thread == "" || k.thread == thread }) {
			return protocol.Errorf(protocol.CodeConflict, "a turn is still changing %s; wait for it or interrupt it", s.Dir)
		}
		if err != nil {
			return err
		}
		back := rewind(chosen.Steps)
		result.ThreadID, result.TurnIDs, result.Kept = chosen.ThreadID, chosen.TurnIDs, back.Kept
		if len(back.Partly) > 0 {
			result.Notes = append(result.Notes, "restored only as far as an edit made in between: "+s.names(back.Partly))
		}
		if result.Changes, err = s.describe(back.Steps); err != nil || params.Preview {
			return err
		}
		if !params.Redo {
			undos = append(undos, undo{chosen.ThreadID, chosen.TurnIDs, back.Steps, time.Now()})
		}
		notes, err := s.commit(back.Steps, undos)
		result.Notes = append(result.Notes, notes...)
		return err
	})
	return result, err
}

func (s *store) chooseUndo(params protocol.UndoParams, undos []undo) (chosen undo, notes []string, err error) {
	keys, err := s.standing(params.ThreadID, undos)
	if err != nil {
		return chosen, nil, err
	}
	if params.BeforeTurnID == "" {
		keys = keys[max(len(keys)-1, 0):]
	}
	if keys = slices.DeleteFunc(keys, func(k key) bool { return k.turn < params.BeforeTurnID }); len(keys) == 0 {
		why := ""
		if _, err := os.Stat(s.path("pruned")); err == nil {
			why = "; older turns have been pruned to keep within checkpoint_max_mb"
		}
		return chosen, nil, protocol.Errorf(protocol.CodeNotFound, "nothing to undo in %s%s", s.Dir, why)
	}
	sum, err := s.sum(keys)
	if err != nil {
		return chosen, nil, err
	}
	chosen = undo{ThreadID: keys[0].thread, Steps: sum.Steps}
	for _, k := range keys {
		chosen.TurnIDs = append(chosen.TurnIDs, k.turn)
	}
	if notes = sum.Notes; sum.Ran {
		notes = append(notes, fmt.Sprintf("what commands did to ignored files, files over %d MiB, .git or anything outside the workspace is not covered", checkpoint.MaxFileSize>>20))
	}
	if len(sum.Missed) > 0 {
		var missed []string
		for _, path := range sum.Missed {
			missed = append(missed, string(path))
		}
		notes = append(notes, "changed by commands, but not covered: "+s.names(missed))
	}
	if horizon, _ := os.ReadFile(s.path("pruned")); params.BeforeTurnID != "" && params.BeforeTurnID <= string(horizon) {
		notes = append(notes, "turns up to "+string(horizon)+" have been pruned, and cannot be undone")
	}
	return chosen, notes, nil
}

func (s *store) chooseRedo(params protocol.UndoParams, undos []undo) (chosen undo, rest []undo, err error) {
	for i, u := range slices.Backward(undos) {
		if params.ThreadID == "" || u.ThreadID == params.ThreadID {
			return u, slices.Delete(undos, i, i+1), nil
		}
	}
	return chosen, nil, protocol.Errorf(protocol.CodeNotFound, "nothing to redo in %s", s.Dir)
}

// commit writes the way forward before it goes back, so that a full disk stops it early.
func (s *store) commit(steps []domain.Step, undos []undo) ([]string, error) {
	data, err := json.Marshal(undos)
	if err != nil {
		return nil, err
	}
	draft, err := disk.NewDraft(s.dir)
	if err != nil {
		return nil, err
	}
	defer draft.Discard()
	if err := draft.Fill(data, disk.Unsynced); err != nil {
		return nil, err
	}
	notes, err := s.restore(steps)
	if refusal, ok := errors.AsType[*patch.Refusal](err); ok {
		return nil, protocol.Errorf(protocol.CodeConflict, "%s", refusal.Reason)
	}
	if err != nil {
		return nil, err
	}
	return notes, draft.Commit(s.path("undone"))
}

// names lists the first few of some paths.
func (s *store) names(paths []string) string {
	const shown = 10
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	var names []string
	for _, path := range paths[:min(len(paths), shown)] {
		names = append(names, relative(s.Dir, path))
	}
	if len(paths) > shown {
		names = append(names, fmt.Sprintf("and %d more", len(paths)-shown))
	}
	return strings.Join(names, ", ")
}
