package app

import (
	"errors"
	"fmt"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"

	"github.com/lintel/lintel/contracts/protocol"
)

// timing is a protocol.ScheduleTime, parsed but for its At.
type timing struct {
	zone *time.Location
	cron cron.Schedule // nil for a single run
	// opens and closes are the window, in minutes after midnight. They are equal if there is none.
	opens, closes int
}

func parseTiming(when protocol.ScheduleTime) (t timing, err error) {
	if when.At != "" && (when.Cron != "" || when.Window != "") || when.At+when.Cron+when.Window == "" {
		return t, errors.New("give one of a cron expression, a time and an off-peak window, or a cron expression with a window")
	}
	if t.zone = time.Local; when.Zone != "" {
		if t.zone, err = time.LoadLocation(when.Zone); err != nil {
			return t, fmt.Errorf("%q is no time zone; give one such as Europe/Berlin", when.Zone)
		}
	}
	if strings.Contains(when.Cron, "TZ=") {
		return t, errors.New("give the time zone on its own, not in the cron expression")
	}
	if when.Cron != "" {
		const fields = cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor
		const likeCrontab = cron.DowOrDom | cron.StepWildcard | cron.LenientSteps
		if t.cron, err = cron.MustNewParser(fields | likeCrontab).WithMinEveryInterval(time.Minute).Parse(when.Cron); err != nil {
			return t, fmt.Errorf("read the cron expression %q: %w", when.Cron, err)
		}
	}
	if when.Window != "" {
		from, to, _ := strings.Cut(strings.ReplaceAll(when.Window, "–", "-"), "-")
		opens, errOpens := time.Parse("15:04", strings.TrimSpace(from))
		closes, errCloses := time.Parse("15:04", strings.Replace(strings.TrimSpace(to), "24:00", "00:00", 1))
		if t.opens, t.closes = minutes(opens), minutes(closes); errOpens != nil || errCloses != nil || t.opens == t.closes {
			return t, fmt.Errorf("%q is no window; give two different times of day, such as 22:00-06:00", when.Window)
		}
	}
	return t, nil
}

func minutes(at time.Time) int { return at.Hour()*60 + at.Minute() }

// moment reads the At of a ScheduleTime.
func (t timing) moment(text string, now time.Time) (time.Time, error) {
	now = now.In(t.zone)
	if text == "now" {
		return now, nil
	}
	if delay, err := time.ParseDuration(text); err == nil {
		return now.Add(delay), nil
	}
	if clock, err := time.Parse("15:04", text); err == nil {
		for day := now.Day(); ; day++ {
			if at := afterGap(time.Date(now.Year(), now.Month(), day, clock.Hour(), clock.Minute(), 0, 0, t.zone), clock); at.After(now) {
				return at, nil
			}
		}
	}
	spaced := strings.Replace(text, "T", " ", 1)
	for _, layout := range []string{"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04Z07:00"} {
		if at, err := time.Parse(layout, spaced); err == nil {
			return at, nil
		}
	}
	for _, layout := range []string{time.DateTime, "2006-01-02 15:04"} {
		if clock, err := time.Parse(layout, spaced); err == nil {
			at, err := time.ParseInLocation(layout, spaced, t.zone)
			return afterGap(at, clock), err
		}
	}
	return now, fmt.Errorf("%q is no time; give one such as 2030-01-31 09:00, 17:30, 90m or now", text)
}

// afterGap mends a time of day that the clocks skip, which package time may place before the gap.
func afterGap(at, clock time.Time) time.Time {
	const day = 24 * 60
	if early := (minutes(clock) - minutes(at) + day) % day; early < day/2 {
		return at.Add(time.Duration(early) * time.Minute)
	}
	return at
}

// after gives the first cron time later than now, or 0.
func (t timing) after(now time.Time) int64 {
	if t.cron == nil {
		return 0
	}
	next := t.cron.Next(now.In(t.zone))
	for !next.IsZero() && t.repeats(next) {
		next = t.cron.Next(next)
	}
	if next.IsZero() {
		return 0
	}
	return t.admit(next)
}

// repeats reports whether the clocks have gone back and show a fixed time of day for the second time.
// The library's Next gives both.
func (t timing) repeats(at time.Time) bool {
	const everyHour = 1<<24 - 1
	spec, ok := t.cron.(*cron.SpecSchedule)
	if !ok || spec.Hour&everyHour == everyHour {
		return false
	}
	change, _ := at.ZoneBounds()
	_, before := change.Add(-time.Second).Zone()
	_, offset := at.Zone()
	return at.Sub(change) < time.Duration(before-offset)*time.Second
}

// admit gives the first moment from at on in which the window is open. It goes by what the clocks show,
// minute by minute, so that it holds when they change.
func (t timing) admit(at time.Time) int64 {
	for t.opens != t.closes {
		now := minutes(at.In(t.zone))
		if t.opens <= now && now < t.closes || t.closes < t.opens && (t.opens <= now || now < t.closes) {
			break
		}
		at = at.Truncate(time.Minute).Add(time.Minute)
	}
	return at.Unix()
}
