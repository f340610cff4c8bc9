package app

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
)

// heed is how often a run looks whether it is to stop.
const heed = 250 * time.Millisecond

var errStopped = errors.New("it was stopped")

// run performs a claimed run, records how it ended and closes the client.
func (p planner) run(ctx context.Context, client protocol.Client, c claim) ending {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go p.watch(ctx, c.ID, stop)

	turn, err := p.converse(ctx, client, c.Schedule)
	err = errors.Join(err, client.Close())
	run := c.LastRun
	switch run.Status = turn.Status; {
	case turn.Status != protocol.TurnDone && errors.Is(context.Cause(ctx), errStopped):
		run.Status, run.Reason = protocol.TurnInterrupted, errStopped.Error()
	case turn.Status != protocol.TurnDone && ctx.Err() != nil:
		run.Status, run.Reason = protocol.TurnInterrupted, "its runner was told to end"
	case err != nil:
		run.Status, run.Reason = protocol.TurnFailed, err.Error()
	case turn.Error != nil:
		run.Reason = turn.Error.Message
	case turn.Architecture != nil:
		run.Status, run.Reason = protocol.TurnFailed, "the architecture gate objects to its changes"
	}

	released := false
	err = p.ledger.Change(func(all []Entry) ([]Entry, error) {
		c.release()
		released = true
		i := index(all, c.ID)
		if i < 0 {
			return all, nil
		}
		all[i].LastRun, all[i].Stopping = run, false
		err := all[i].skipPassed()
		c.Schedule = all[i].Schedule
		return all, err
	})
	if !released {
		c.release()
	}
	return ending{c.Schedule, err}
}

// watch calls stop once the schedule is stopped or removed.
func (p planner) watch(ctx context.Context, id string, stop context.CancelCauseFunc) {
	for tick := time.Tick(heed); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		if all, err := p.ledger.Read(); err == nil {
			if i := index(all, id); i < 0 || all[i].Stopping {
				stop(errStopped)
			}
		}
	}
}

type scheduledKey struct{}

// Scheduled reports whether the thread that is opened in this context is a run's.
func Scheduled(ctx context.Context) bool { return ctx.Value(scheduledKey{}) != nil }

// converse gives the prompt to a new thread, which it notes in s.LastRun, and follows it to its end.
func (p planner) converse(ctx context.Context, client protocol.Client, s protocol.Schedule) (none protocol.Turn, err error) {
	opened, err := protocol.Call(context.WithValue(ctx, scheduledKey{}, true), client, protocol.ThreadStart,
		protocol.ThreadStartParams{Opening: protocol.Opening{Setup: s.Setup, Unattended: true}})
	if err != nil {
		return none, err
	}
	id := opened.Thread.ID
	s.LastRun.ThreadID = id
	if _, err := p.amend(s.ID, func(e *Entry) error { e.LastRun = s.LastRun; return nil }); err != nil {
		return none, err
	}
	if _, err := protocol.Call(ctx, client, protocol.ThreadNameSet, protocol.ThreadNameSetParams{ThreadID: id, Name: "Schedule " + s.ID + ": " + Gist(s.Prompt)}); err != nil {
		return none, err
	}
	started, err := protocol.Call(ctx, client, protocol.TurnStart, protocol.TurnStartParams{ThreadID: id, Input: []protocol.Input{{Type: protocol.InputText, Text: s.Prompt}}})
	if err != nil {
		return none, err
	}
	return follow(ctx, client, id, started.Turn.ID)
}

// follow returns with the thread's last turn: the first, unless that has set a goal.
func follow(ctx context.Context, client protocol.Client, threadID, first string) (protocol.Turn, error) {
	lasting := context.WithoutCancel(ctx)
	arm := func(turnID string) func() bool {
		return context.AfterFunc(ctx, func() {
			// It fails only if the turn has just ended by itself.
			_, _ = protocol.Call(lasting, client, protocol.TurnInterrupt, protocol.TurnInterruptParams{ThreadID: threadID, TurnID: turnID})
		})
	}
	disarm := arm(first)
	defer func() { disarm() }()
	var objection *protocol.ArchitectureCheck
	for goal := (protocol.Goal{Status: protocol.GoalComplete}); ; {
		event, err := client.Next(lasting)
		if err != nil {
			return protocol.Turn{}, err
		}
		switch body := event.Body.(type) {
		case protocol.TurnStarted:
			disarm()
			disarm = arm(body.Turn.ID)
		case protocol.GoalUpdated:
			goal = body.Goal
		case protocol.GoalCleared:
			goal.Status = protocol.GoalComplete
		case protocol.TurnCompleted:
			if objection = cmp.Or(body.Turn.Architecture, objection); goal.Status == protocol.GoalActive {
				continue
			}
			if body.Turn.Architecture = objection; body.Turn.Status == protocol.TurnDone && goal.Status != protocol.GoalComplete {
				err = errors.New("its goal was not reached: " + cmp.Or(goal.Reason, string(goal.Status)))
			}
			return body.Turn, err
		}
	}
}
