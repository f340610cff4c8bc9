package app

import (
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

// converse gives the prompt to a new thread, which it notes in s.LastRun, and follows the turn to its end.
func (p planner) converse(ctx context.Context, client protocol.Client, s protocol.Schedule) (none protocol.Turn, err error) {
	opened, err := protocol.Call(ctx, client, protocol.ThreadStart, protocol.ThreadStartParams{Opening: protocol.Opening{Setup: s.Setup, Unattended: true}})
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
	for waiting := ctx; ; {
		event, err := client.Next(waiting)
		if err != nil && waiting.Err() != nil {
			waiting = context.WithoutCancel(ctx)
			// It fails only if the turn has just ended by itself.
			_, _ = protocol.Call(waiting, client, protocol.TurnInterrupt, protocol.TurnInterruptParams{ThreadID: id, TurnID: started.Turn.ID})
			continue
		}
		if end, over := event.Body.(protocol.TurnCompleted); err != nil || over && event.TurnID == started.Turn.ID {
			return end.Turn, err
		}
	}
}
