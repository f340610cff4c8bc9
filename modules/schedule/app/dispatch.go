package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
)

const (
	// maxRuns is how many runs there may be at once, in all processes together.
	maxRuns = 4
	// lookAgain bounds a sleep, since other processes add schedules and timers stand still while a machine is suspended.
	lookAgain = 30 * time.Second
)

// claim is the right to one run.
type claim struct {
	protocol.Schedule
	release func()
}

// claimDue takes the due runs that may start, the longest overdue first. The next time is stored before
// a run starts, so no crash repeats one.
func (p planner) claimDue(wanted func(id string) bool) (claims []claim, err error) {
	now := time.Now()
	due := func(e Entry) bool { return !e.Paused && e.NextAt != 0 && e.NextAt <= now.Unix() && wanted(e.ID) }
	if all, err := p.ledger.Read(); err != nil || !slices.ContainsFunc(all, due) {
		return nil, err
	}
	err = p.change(func(all []Entry) ([]Entry, error) {
		var busy []string // folders
		var waiting []*Entry
		for i, e := range all {
			if e.running() {
				busy = append(busy, e.Cwd)
			} else if due(e) {
				waiting = append(waiting, &all[i])
			}
		}
		slices.SortStableFunc(waiting, func(a, b *Entry) int { return cmp.Compare(a.NextAt, b.NextAt) })
		for _, e := range waiting {
			if len(busy) >= maxRuns || slices.Contains(busy, e.Cwd) || !e.begin(now) {
				continue
			}
			release, err := p.ledger.Hold(e.ID)
			if release == nil {
				return nil, cmp.Or(err, protocol.Errorf(protocol.CodeConflict, "another process still holds schedule %s", e.ID))
			}
			busy, claims = append(busy, e.Cwd), append(claims, claim{e.Schedule, release})
		}
		return all, nil
	})
	if err != nil {
		for _, c := range claims {
			c.release()
		}
		return nil, err
	}
	return claims, nil
}

// begin marks a due entry as running, unless its window has closed or its time cannot be read here.
func (e *Entry) begin(now time.Time) bool {
	t, err := parseTiming(e.ScheduleTime)
	if err != nil {
		e.Paused, e.LastRun = true, &protocol.ScheduleRun{StartedAt: now.Unix(), Status: protocol.TurnFailed, Reason: err.Error()}
		return false
	}
	if e.NextAt = t.admit(now); e.NextAt > now.Unix() {
		return false
	}
	e.NextAt, e.LastRun = t.after(now), &protocol.ScheduleRun{StartedAt: now.Unix(), Status: protocol.TurnInProgress}
	return true
}

// ending is a schedule whose run is over, and the fault in recording that.
type ending struct {
	protocol.Schedule
	err error
}

// crew is the runs of one runner.
type crew struct {
	planner
	connect func() protocol.Client
	ended   chan ending
	active  int
}

func (c *crew) startDue(ctx context.Context, wanted func(id string) bool) error {
	if ctx.Err() != nil {
		return nil
	}
	claims, err := c.claimDue(wanted)
	for _, claimed := range claims {
		c.active++
		go func() { c.ended <- c.run(ctx, c.connect(), claimed) }()
	}
	return err
}

func (p planner) RunDue(ctx context.Context, connect func() protocol.Client) (ran []protocol.Schedule, err error) {
	c := &crew{planner: p, connect: connect, ended: make(chan ending)}
	ran = []protocol.Schedule{}
	fresh := func(id string) bool {
		return !slices.ContainsFunc(ran, func(s protocol.Schedule) bool { return s.ID == id })
	}
	for ; ; c.active-- {
		if err == nil {
			err = c.startDue(ctx, fresh)
		}
		if c.active == 0 {
			return ran, err
		}
		end := <-c.ended
		ran, err = append(ran, end.Schedule), errors.Join(err, end.err)
	}
}

func (p planner) Serve(ctx context.Context, connect func() protocol.Client, warn func(error)) {
	c := &crew{planner: p, connect: connect, ended: make(chan ending)}
	said := ""
	note := func(err error) {
		if err != nil && err.Error() != said {
			said = err.Error()
			warn(err)
		}
	}
	for ctx.Err() == nil {
		from := time.Now()
		note(c.startDue(ctx, func(string) bool { return true }))
		select {
		case end := <-c.ended:
			c.active--
			note(end.err)
		case <-time.After(p.rest(from)):
		case <-ctx.Done():
		}
	}
	for ; c.active > 0; c.active-- {
		note((<-c.ended).err)
	}
}

// rest is how long to sleep until the first time after from.
func (p planner) rest(from time.Time) time.Duration {
	all, _ := p.ledger.Read() // claimDue reports a fault
	wait := lookAgain
	for _, e := range all {
		if !e.Paused && e.NextAt > from.Unix() {
			wait = min(wait, time.Until(time.Unix(e.NextAt, 0)))
		}
	}
	return wait
}
