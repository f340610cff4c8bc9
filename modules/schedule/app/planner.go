// Package app decides what is due, and runs it.
package app

import (
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	schedule "github.com/lintel/lintel/modules/schedule/contract"
)

const (
	maxSchedules = 200
	maxPrompt    = 16 << 10
	// keepFinished is how long a schedule with no further run stays in the list.
	keepFinished = 30 * 24 * time.Hour
)

// Entry is a schedule as it is stored.
type Entry struct {
	protocol.Schedule
	// Stopping asks the process that has the run to end it.
	Stopping bool `json:"stopping,omitempty"`
}

func (e Entry) running() bool { return e.LastRun != nil && e.LastRun.Status == protocol.TurnInProgress }

// Ledger is what all processes share.
type Ledger interface {
	// Read needs no lock.
	Read() ([]Entry, error)
	// Change has the entries to itself, and stores what edit returns unless it fails.
	Change(edit func([]Entry) ([]Entry, error)) error
	// Hold takes a schedule's token, which comes free when its process dies. If it is taken, release is
	// nil. Call both only within Change.
	Hold(id string) (release func(), err error)
}

type planner struct{ ledger Ledger }

// New does no I/O.
func New(ledger Ledger) schedule.Planner { return planner{ledger} }

// change shows edit the entries as they really are: a run whose process has died is over.
func (p planner) change(edit func([]Entry) ([]Entry, error)) error {
	return p.ledger.Change(func(all []Entry) ([]Entry, error) {
		for i, e := range all {
			if !e.running() {
				continue
			}
			release, err := p.ledger.Hold(e.ID)
			if err != nil {
				return nil, err
			}
			if release != nil {
				release()
				all[i].Stopping, e.LastRun.Status, e.LastRun.Reason = false, protocol.TurnInterrupted, "its process was killed"
			}
		}
		return edit(slices.DeleteFunc(all, func(e Entry) bool {
			return e.NextAt == 0 && e.LastRun != nil && !e.running() && time.Since(time.Unix(e.LastRun.StartedAt, 0)) > keepFinished
		}))
	})
}

func index(all []Entry, id string) int {
	return slices.IndexFunc(all, func(e Entry) bool { return e.ID == id })
}

func unknown(id string) error {
	return protocol.Errorf(protocol.CodeNotFound, "there is no schedule %q", id)
}

func (p planner) amend(id string, edit func(*Entry) error) (amended protocol.Schedule, err error) {
	err = p.change(func(all []Entry) ([]Entry, error) {
		i := index(all, id)
		if i < 0 {
			return nil, unknown(id)
		}
		err := edit(&all[i])
		amended = all[i].Schedule
		return all, err
	})
	return amended, err
}

func (p planner) List() ([]protocol.Schedule, error) {
	all, err := p.ledger.Read()
	if err == nil && len(all) > 0 {
		err = p.change(func(now []Entry) ([]Entry, error) { all = now; return now, nil })
	}
	list := []protocol.Schedule{}
	for _, e := range all {
		list = append(list, e.Schedule)
	}
	return list, err
}

// Runs reports whether a schedule's run is in progress in a thread.
func Runs(p schedule.Planner, threadID string) bool {
	all, _ := p.List() // what cannot be read does not run
	return slices.ContainsFunc(all, func(s protocol.Schedule) bool { return Entry{Schedule: s}.running() && s.LastRun.ThreadID == threadID })
}

func (planner) Draft(params protocol.ScheduleAddParams) (protocol.Schedule, error) {
	refuse := func(format string, args ...any) (protocol.Schedule, error) {
		return protocol.Schedule{}, protocol.Errorf(protocol.CodeInvalid, format, args...)
	}
	if strings.TrimSpace(params.Prompt) == "" || len(params.Prompt) > maxPrompt {
		return refuse("the prompt must have from 1 to %d bytes of text", maxPrompt)
	}
	params.Cron, params.At, params.Window = strings.Join(strings.Fields(params.Cron), " "), strings.TrimSpace(params.At), strings.Join(strings.Fields(params.Window), "")
	t, err := parseTiming(params.ScheduleTime)
	if err != nil {
		return refuse("%v", err)
	}
	now := time.Now()
	draft := protocol.Schedule{ID: strings.ToLower(rand.Text()[:8]), ScheduleAddParams: params, CreatedAt: now.Unix()}
	switch {
	case params.Cron != "":
		if draft.NextAt = t.after(now); draft.NextAt == 0 {
			return refuse("the time of the cron expression %q never comes", params.Cron)
		}
	case params.At != "":
		at, err := t.moment(params.At, now)
		if err != nil {
			return refuse("%v", err)
		}
		if draft.At, draft.NextAt = at.Format(time.RFC3339), at.Unix(); at.Before(now.Add(-time.Minute)) {
			return refuse("%s is in the past; it is now %s", draft.At, now.In(t.zone).Format(time.RFC3339))
		}
	default:
		draft.NextAt = t.admit(now)
	}
	return draft, nil
}

func (p planner) Add(draft protocol.Schedule) error {
	return p.change(func(all []Entry) ([]Entry, error) {
		if len(all) >= maxSchedules {
			return nil, protocol.Errorf(protocol.CodeConflict, "there are %d schedules already; remove one first", len(all))
		}
		return append(all, Entry{Schedule: draft}), nil
	})
}

func (p planner) Remove(id string) error {
	return p.change(func(all []Entry) ([]Entry, error) {
		i := index(all, id)
		if i < 0 {
			return nil, unknown(id)
		}
		return slices.Delete(all, i, i+1), nil
	})
}

func (p planner) Pause(id string, paused bool) (protocol.Schedule, error) {
	return p.amend(id, func(e *Entry) error {
		resumed := e.Paused && !paused
		if e.Paused = paused; resumed {
			return e.skipPassed()
		}
		return nil
	})
}

// skipPassed drops the cron times that have passed.
func (e *Entry) skipPassed() error {
	now := time.Now()
	if e.Cron == "" || e.NextAt > now.Unix() {
		return nil
	}
	t, err := parseTiming(e.ScheduleTime)
	if err == nil {
		e.NextAt = t.after(now)
	}
	return err
}

func (p planner) Stop(id string) error {
	_, err := p.amend(id, func(e *Entry) error {
		if e.Stopping = true; !e.running() {
			return protocol.Errorf(protocol.CodeConflict, "schedule %s is not running", id)
		}
		return nil
	})
	return err
}
