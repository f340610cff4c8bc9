package app

import (
	"testing"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
)

// A schedule's next run is later than now, and inside its window.
func FuzzTiming(f *testing.F) {
	f.Add("*/15 2 * * 1-5", "", "22:00-06:00", uint32(0))
	f.Add("30 2 L * *", "2030-01-31T09:00", "", uint32(7_430_000))
	f.Add("@every 90m", "17:30", "09:00–24:00", uint32(25_000_000))
	f.Fuzz(func(t *testing.T, cron, at, window string, seconds uint32) {
		when, err := parseTiming(protocol.ScheduleTime{Cron: cron, Window: window, Zone: "Europe/Berlin"})
		if err != nil {
			return
		}
		now := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(seconds) * time.Second)
		if next := when.after(now); next != 0 && (next <= now.Unix() || when.admit(time.Unix(next, 0)) != next) {
			t.Errorf("after %v comes %v", now, time.Unix(next, 0))
		}
		if moment, err := when.moment(at, now); err == nil {
			if again, err := when.moment(moment.UTC().Format(time.RFC3339), now); moment.UTC().Year() > 0 && moment.UTC().Year() < 10_000 && (err != nil || again.Unix() != moment.Unix()) {
				t.Errorf("%v reads back as %v, %v", moment, again, err)
			}
		}
	})
}
