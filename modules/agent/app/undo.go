package app

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/agent/domain"
)

// undone is what one undo took back, so that a redo brings back just that.
type undone struct {
	files bool
	turns []string // of the conversation
	goal  *protocol.Goal
}

func (t *thread) diff(ctx context.Context, _ protocol.ThreadRef) (protocol.Page[protocol.FileUpdate], error) {
	gear, err := t.gear(ctx)
	if err != nil {
		return protocol.Page[protocol.FileUpdate]{}, err
	}
	changes, err := gear.Checkpoints.Diff(ctx, t.id)
	return protocol.Page[protocol.FileUpdate]{Data: append([]protocol.FileUpdate{}, changes...)}, err
}

func (t *thread) revert(ctx context.Context, params protocol.ThreadRevertParams) (protocol.ThreadResult, error) {
	if params.BeforeTurnID == "" {
		return protocol.ThreadResult{}, protocol.Errorf(protocol.CodeInvalid, "beforeTurnId is missing")
	}
	if _, err := t.undo(ctx, protocol.UndoParams{ThreadID: t.id, BeforeTurnID: params.BeforeTurnID, Conversation: true}); err != nil {
		return protocol.ThreadResult{}, err
	}
	return t.engine.read(ctx, protocol.ThreadReadParams{ThreadID: t.id, IncludeTurns: true})
}

func (t *thread) undo(ctx context.Context, params protocol.UndoParams) (protocol.Undo, error) {
	if err := t.idle(); err != nil {
		return protocol.Undo{}, err
	}
	if params.Redo {
		return t.redo(ctx, params)
	}
	if !params.Files && !params.Conversation {
		return protocol.Undo{}, protocol.Errorf(protocol.CodeInvalid, "say what goes back: files, conversation or both")
	}
	var turns []string
	var earlier *protocol.Goal
	if params.Conversation {
		stored, err := t.engine.store.Read(t.id, true)
		if err != nil {
			return protocol.Undo{}, err
		}
		for _, turn := range stored.Turns {
			turns = append(turns, turn.ID)
		}
		if len(turns) == 0 {
			return protocol.Undo{}, protocol.Errorf(protocol.CodeNotFound, "the thread has no turn to take back")
		}
		params.BeforeTurnID = cmp.Or(params.BeforeTurnID, turns[len(turns)-1])
		if !slices.Contains(turns, params.BeforeTurnID) {
			return protocol.Undo{}, protocol.Errorf(protocol.CodeNotFound, "the thread has no turn %q", params.BeforeTurnID)
		}
		if earlier, err = t.goalBefore(params.BeforeTurnID); err != nil {
			return protocol.Undo{}, err
		}
	}

	result, err := t.restore(ctx, params)
	if err != nil {
		return result, err
	}
	back, end := undone{files: len(result.TurnIDs) > 0, goal: t.goal()}, ""
	if params.Conversation {
		first := slices.Index(turns, params.BeforeTurnID)
		if back.turns = turns[first:]; first > 0 {
			end = turns[first-1]
		}
		result.TurnIDs = back.turns
	}
	if params.Preview {
		return result, nil
	}
	t.undone = append(t.undone, back)
	return result, t.settleUndo(ctx, params, result, end, domain.Rewound(back.goal, earlier))
}

// redo works on files alone where the undo was made before this process opened the thread.
func (t *thread) redo(ctx context.Context, params protocol.UndoParams) (protocol.Undo, error) {
	last, end := undone{files: true}, ""
	if len(t.undone) > 0 {
		last = t.undone[len(t.undone)-1]
	}
	params.Files, params.Conversation = last.files, last.turns != nil
	result, err := t.restore(ctx, params)
	if params.Conversation {
		result.TurnIDs, end = last.turns, last.turns[len(last.turns)-1]
	}
	if err != nil || params.Preview {
		return result, err
	}
	t.undone = t.undone[:max(len(t.undone)-1, 0)]
	return result, t.settleUndo(ctx, params, result, end, last.goal)
}

// restore does the files' part. Turns that changed none can still be taken out of the conversation.
func (t *thread) restore(ctx context.Context, params protocol.UndoParams) (protocol.Undo, error) {
	none := protocol.Undo{ThreadID: t.id}
	gear, err := t.gear(ctx)
	if err != nil || !params.Files {
		return none, err
	}
	result, err := gear.Checkpoints.Undo(ctx, params)
	if errors.Is(err, protocol.CodeNotFound) && params.Conversation {
		result, err = none, nil
	}
	// Ids sort by time, so a turn that is older than its thread came with a fork.
	if from := t.info().ForkedFromID; from != "" && params.BeforeTurnID != "" && params.BeforeTurnID < t.id && !params.Redo {
		result.Notes = append(result.Notes, "what turns before the fork did to files stays; `lintel undo --thread "+from+" --before "+params.BeforeTurnID+"` takes it back")
	}
	return result, err
}

// settleUndo moves the conversation to the end of a turn, with that goal, or else tells the model of the files.
func (t *thread) settleUndo(ctx context.Context, params protocol.UndoParams, result protocol.Undo, end string, goal *protocol.Goal) error {
	if params.Conversation {
		t.inbox.take()
		gear, err := t.gear(ctx)
		if err == nil {
			err = t.journal.rewind(end)
		}
		if err == nil {
			if gear.Rewound != nil {
				gear.Rewound(result.TurnIDs, params.Redo)
			}
			err = t.changeGoal(func(*protocol.Goal) *protocol.Goal { return goal })
		}
		t.outlet.emit(protocol.ThreadChanged{Thread: t.info()})
		return err
	}
	return t.journal.restored(t.engine.store, params.Redo, result.Changes, t.outlet.publish)
}
