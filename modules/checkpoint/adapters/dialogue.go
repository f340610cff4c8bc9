package adapters

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	checkpoint "github.com/lintel/lintel/modules/checkpoint/contract"
	"github.com/lintel/lintel/modules/checkpoint/domain"
)

// Offer previews an undo or a redo in dir, and does it if the answer is yes. It returns a report on that,
// or nothing after a no. prompt gives the start of what the user asked in a turn, or "" if that is not known, and
// record puts what was done in the thread's log.
func Offer(ctx context.Context, s checkpoint.Store, dir string, params protocol.UndoParams, prompt func(threadID, turnID string) string, ask func(context.Context, protocol.Approval) protocol.Answer, record func(protocol.Undo) error) (string, error) {
	params.Preview = true
	preview, err := s.Undo(ctx, params)
	if err != nil {
		return "", err
	}
	verb, past := "Undo", "Undone"
	if params.Redo {
		verb, past = "Redo", "Redone"
	}
	var question strings.Builder
	for _, change := range preview.Changes {
		if change.Kind.MovePath != "" {
			fmt.Fprintf(&question, "  move    %s to %s\n", relative(dir, change.Path), relative(dir, change.Kind.MovePath))
		} else {
			fmt.Fprintf(&question, "  %-7s %s\n", change.Kind.Type, relative(dir, change.Path))
		}
	}
	for _, path := range preview.Kept {
		fmt.Fprintf(&question, "  keep    %s (edited since)\n", relative(dir, path))
	}
	for _, note := range preview.Notes {
		fmt.Fprintf(&question, "Note: %s.\n", note)
	}
	first := preview.TurnIDs[0] + " of thread " + preview.ThreadID
	if words := prompt(preview.ThreadID, preview.TurnIDs[0]); words != "" {
		first = `"` + words + `"`
	}
	if n := len(preview.TurnIDs); n > 1 {
		fmt.Fprintf(&question, "%s %d turns, from %s on?", verb, n, first)
	} else {
		fmt.Fprintf(&question, "%s the turn %s?", verb, first)
	}
	if ask(ctx, protocol.Approval{Reason: question.String(), Changes: preview.Changes}).Decision != protocol.Accept {
		return "", nil
	}
	// The answer holds only for the turns that were shown.
	params.ThreadID, params.BeforeTurnID = preview.ThreadID, preview.TurnIDs[0]
	if again, err := s.Undo(ctx, params); err != nil {
		return "", err
	} else if !slices.Equal(again.TurnIDs, preview.TurnIDs) {
		return "", protocol.Errorf(protocol.CodeConflict, "the thread has moved on since the preview; nothing was changed")
	}
	params.Preview = false
	done, err := s.Undo(ctx, params)
	if err != nil {
		return "", err
	}
	report := fmt.Sprintf("%s: %d changed, %d kept.", past, len(done.Changes), len(done.Kept))
	if err := record(done); err != nil {
		done.Notes = append(done.Notes, "the thread is not told of it: "+err.Error())
	}
	for _, note := range done.Notes {
		if !slices.Contains(preview.Notes, note) {
			report += fmt.Sprintf("\nNote: %q", note)
		}
	}
	return report, nil
}

func relative(dir, path string) string {
	if name, err := filepath.Rel(dir, path); err == nil && domain.Within(dir, path) {
		return name
	}
	return path
}
