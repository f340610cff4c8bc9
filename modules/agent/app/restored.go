package app

import (
	"errors"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/agent/domain"
	storage "github.com/lintel/lintel/modules/storage/contract"
)

// Restored records an undo or a redo of files that was made outside any engine. It passes over a thread that has
// no log, or that another process has open.
func Restored(store storage.Store, redo bool, done protocol.Undo) error {
	log, state, err := store.Open(done.ThreadID)
	if errors.Is(err, protocol.CodeNotFound) || errors.Is(err, protocol.CodeConflict) {
		return nil
	} else if err != nil {
		return err
	}
	j := &journal{log: log, state: state}
	return errors.Join(j.mend(state.Unfinished, domain.Crashed), j.restored(store, redo, done.Changes, func(string, protocol.EventBody) {}), log.Close())
}

// restored puts an undo in the transcript, which would otherwise show changes that are gone, and tells the model.
// If it reverses one that the model has yet to hear of, the model hears of neither.
func (j *journal) restored(store storage.Store, redo bool, changes []protocol.FileUpdate, publish func(turnID string, body protocol.EventBody)) error {
	state := j.snapshot()
	last, err := store.Turns(protocol.ThreadTurnsListParams{ThreadID: state.Thread.ID, Limit: 1, MaxItems: 1})
	if err != nil {
		return err
	}
	if len(last.Data) > 0 {
		restore := protocol.Restore{Redo: redo}
		for _, change := range changes {
			restore.Changes = append(restore.Changes, domain.Tallied(change))
		}
		turnID, item := last.Data[0].ID, protocol.Item{ID: newID(), Body: restore}
		if err := j.record(turnID, storage.Record{Item: &item}); err != nil {
			return err
		}
		publish(turnID, protocol.Restored{Item: item})
	}
	if len(changes) == 0 {
		return nil
	}
	if n := len(state.History) - 1; n >= 0 && state.History[n].Role == protocol.RoleNotice && state.History[n].Text == domain.Restoration(!redo, changes) {
		return j.rewrite("", storage.Rewrite{Reason: "an undo and a redo cancel out", History: state.History[:n:n]}, state.Thread.TokenUsage.ContextTokens)
	}
	return j.add("", domain.Notice(domain.Restoration(redo, changes)))
}
