package app

import (
	"cmp"
	"context"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/agent/domain"
)

func (t *thread) goal() *protocol.Goal { return t.journal.snapshot().Thread.Goal }

// changeGoal stores what change makes of the goal, and tells the clients if that is a new value.
func (t *thread) changeGoal(change func(*protocol.Goal) *protocol.Goal) error {
	t.goalMu.Lock()
	defer t.goalMu.Unlock()
	old := t.goal()
	goal := change(old)
	if goal == old {
		return nil
	}
	var event protocol.EventBody = protocol.GoalCleared{}
	if goal != nil {
		goal.UpdatedAt = time.Now().Unix()
		event = protocol.GoalUpdated{Goal: *goal}
	}
	defer t.outlet.emit(event)
	return t.journal.amend(func(info *protocol.Thread) { info.Goal = goal })
}

func (t *thread) getGoal(context.Context, protocol.ThreadRef) (protocol.GoalResult, error) {
	return protocol.GoalResult{Goal: t.goal()}, nil
}

func (t *thread) setGoal(_ context.Context, params protocol.GoalSetParams) (result protocol.GoalResult, refusal error) {
	if t.parent != nil {
		return result, protocol.Errorf(protocol.CodeInvalid, "a subagent has no goal of its own")
	}
	err := t.changeGoal(func(old *protocol.Goal) *protocol.Goal {
		if result.Goal, refusal = domain.SetGoal(old, params, time.Now()); refusal != nil {
			return old
		}
		return result.Goal
	})
	if err != nil || refusal != nil {
		return protocol.GoalResult{}, cmp.Or(refusal, err)
	}
	if t.stalled = 0; len(t.turns) == 0 {
		t.pursue(protocol.TurnStartParams{OutputSchema: params.OutputSchema})
	} else if params.Objective != "" && domain.Active(result.Goal) {
		t.inbox.put(letter{message: domain.Urge(*result.Goal), objective: result.Goal.Objective})
	}
	return result, nil
}

func (t *thread) clearGoal(context.Context, protocol.ThreadRef) (result protocol.GoalClearResult, err error) {
	err = t.changeGoal(func(old *protocol.Goal) *protocol.Goal {
		result.Cleared = old != nil
		return nil
	})
	return result, err
}

// charge counts a reply against the goal, and stops the running turn at its next step if that was the last.
func (t *thread) charge(usage protocol.Usage) error {
	return t.changeGoal(func(goal *protocol.Goal) *protocol.Goal {
		if !domain.Active(goal) {
			return goal
		}
		goal = domain.Charge(*goal, usage)
		if running := t.running.Load(); running != nil && !domain.Active(goal) {
			running.overBudget.Store(true)
		}
		return goal
	})
}

// reviewGoal decides, before a turn's end is told, whether another follows.
func (t *thread) reviewGoal(ended *turn) {
	err := t.changeGoal(func(goal *protocol.Goal) *protocol.Goal {
		if goal == nil || !domain.Active(goal) && goal.UpdatedAt < ended.result.StartedAt {
			return goal
		}
		next := *goal
		next.TimeUsedSeconds += (ended.result.DurationMs + 500) / 1000
		if !domain.Active(goal) {
			return &next
		}
		if t.stalled++; ended.called {
			t.stalled = 0
		}
		result := ended.result
		if t.leaving && result.Error == nil {
			result.Status = protocol.TurnInterrupted
		}
		return domain.AfterTurn(next, result, t.stalled)
	})
	if err != nil {
		t.outlet.emit(protocol.Warning{Message: "The goal was not saved: " + err.Error()})
	}
}

// goalBefore gives the goal as it stood before a turn, and before the request that started that turn.
func (t *thread) goalBefore(turnID string) (goal *protocol.Goal, _ error) {
	running := false
	for record, err := range t.engine.store.Records(t.id) {
		switch {
		case err != nil:
			return nil, err
		case record.Turn != nil && record.Turn.ID == turnID:
			return goal, nil
		case record.Turn != nil:
			running = record.Turn.Status == protocol.TurnInProgress
		// A goal that is made active between two turns is the start of the second.
		case record.Thread != nil && (running || !domain.Active(record.Thread.Goal)):
			goal = record.Thread.Goal
		}
	}
	return goal, nil
}

// pursue starts a turn of an idle thread towards its goal, if that is active.
func (t *thread) pursue(params protocol.TurnStartParams) {
	goal := t.goal()
	if !domain.Active(goal) {
		return
	}
	params.Input = []protocol.Input{} // it can be steered
	// Only a busy thread or a subagent refuses a turn.
	_, _ = t.enqueueTowards(goal.Objective, params, func(ctx context.Context, r *turn) {
		form, err := domain.CompileForm(params.OutputSchema)
		if r.check(err); err != nil {
			return
		}
		r.converse(ctx, letter{message: domain.Urge(*goal), objective: goal.Objective}, form)
	})
}
