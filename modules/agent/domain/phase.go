// Package domain holds the rules of a turn and of a history.
package domain

import (
	"fmt"
	"slices"

	p "github.com/lintel/lintel/contracts/protocol"
)

// moves is the turn's state machine: the phases that may follow each phase. Besides these, a turn
// that is interrupted moves to completing, and one that fails to error, from wherever it is.
var moves = map[p.Phase][]p.Phase{
	p.PhaseIdle:               {p.PhaseProcessingInput},
	p.PhaseProcessingInput:    {p.PhaseAwaitingModel, p.PhaseSchedulingTools},
	p.PhaseAwaitingModel:      {p.PhaseStreaming},
	p.PhaseStreaming:          {p.PhaseAwaitingModel, p.PhaseSchedulingTools},
	p.PhaseSchedulingTools:    {p.PhaseAwaitingPermission, p.PhaseExecutingTools, p.PhaseAggregatingResults},
	p.PhaseAwaitingPermission: {p.PhaseSchedulingTools, p.PhaseExecutingTools},
	p.PhaseExecutingTools:     {p.PhaseAwaitingPermission, p.PhaseAggregatingResults},
	p.PhaseAggregatingResults: {p.PhaseProcessingInput},
	p.PhaseCompleting:         {p.PhaseAwaitingPermission, p.PhaseProcessingInput, p.PhaseIdle},
	p.PhaseError:              {p.PhaseIdle},
}

// CheckMove refuses a move that the state machine lacks.
func CheckMove(from, to p.Phase) error {
	ending := (to == p.PhaseCompleting || to == p.PhaseError) && from != p.PhaseIdle && from != p.PhaseError
	if ending || slices.Contains(moves[from], to) {
		return nil
	}
	return fmt.Errorf("a turn cannot move from %s to %s", from, to)
}
