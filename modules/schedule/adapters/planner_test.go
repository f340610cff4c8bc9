package adapters_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/schedule/adapters"
	"github.com/lintel/lintel/modules/schedule/app"
	schedule "github.com/lintel/lintel/modules/schedule/contract"
)

// world is real files under synctest's clock, which starts at 2000-01-01 00:00 UTC. Its engine only lets
// each turn take some time, since a real one's sockets would hold that clock still.
type world struct {
	*testing.T
	schedule.Planner
	folder string
	takes  time.Duration

	mu     sync.Mutex
	starts []time.Time
}

func scene(t *testing.T, name string, play func(*world)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			folder := t.TempDir()
			play(&world{T: t, Planner: app.New(adapters.Ledger(folder)), folder: folder})
		})
	})
}

type client struct {
	*world
	end chan protocol.TurnStatus
}

func (w *world) connect() protocol.Client { return client{w, make(chan protocol.TurnStatus, 2)} }

func (c client) Close() error { return nil }

func (c client) Submit(_ context.Context, method string, _, _ any) error {
	switch method {
	case protocol.TurnStart.Method:
		c.mu.Lock()
		defer c.mu.Unlock()
		c.starts = append(c.starts, time.Now())
		time.AfterFunc(c.takes, func() { c.end <- protocol.TurnDone })
	case protocol.TurnInterrupt.Method:
		c.end <- protocol.TurnInterrupted
	}
	return nil
}

func (c client) Next(ctx context.Context) (protocol.Event, error) {
	select {
	case status := <-c.end:
		return protocol.Event{Body: protocol.TurnCompleted{Turn: protocol.Turn{Status: status}}}, nil
	case <-ctx.Done():
		return protocol.Event{}, ctx.Err()
	}
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) add(dir string, when protocol.ScheduleTime) string {
	w.Helper()
	when.Zone = "UTC"
	draft, err := w.Draft(protocol.ScheduleAddParams{Prompt: "tidy", ScheduleTime: when, Setup: protocol.Setup{Cwd: dir}})
	w.must(errors.Join(err, w.Add(draft)))
	return draft.ID
}

// serve runs two runners for a while.
func (w *world) serve(span time.Duration) {
	ctx, cancel := context.WithTimeout(w.Context(), span)
	defer cancel()
	var runners sync.WaitGroup
	for range 2 {
		runners.Go(func() { app.New(adapters.Ledger(w.folder)).Serve(ctx, w.connect, func(err error) { w.Error(err) }) })
	}
	runners.Wait()
}

func (w *world) started(want ...string) {
	w.Helper()
	w.mu.Lock()
	defer w.mu.Unlock()
	var got []string
	for _, at := range w.starts {
		got = append(got, at.UTC().Format("2 15:04"))
	}
	if !slices.Equal(got, want) {
		w.Fatalf("runs started at %q, want %q", got, want)
	}
}

func (w *world) last(status protocol.TurnStatus, reason string) {
	w.Helper()
	list, err := w.List()
	if w.must(err); list[0].LastRun.Status != status || list[0].LastRun.Reason != reason {
		w.Fatalf("the last run is %+v, want %s: %s", list[0].LastRun, status, reason)
	}
}

func TestRuns(t *testing.T) {
	scene(t, "each time starts once under two runners", func(w *world) {
		w.add("/a", protocol.ScheduleTime{Cron: "*/10 * * * *"})
		w.serve(35 * time.Minute)
		w.started("1 00:10", "1 00:20", "1 00:30")
		w.last(protocol.TurnDone, "")
	})
	scene(t, "missed times come to one run", func(w *world) {
		w.add("/a", protocol.ScheduleTime{Cron: "@hourly"})
		time.Sleep(50*time.Hour + 30*time.Minute)
		w.serve(time.Hour)
		w.started("3 02:30", "3 03:00")
	})
	scene(t, "times during a run are skipped", func(w *world) {
		w.takes = 150 * time.Second
		w.add("/a", protocol.ScheduleTime{Cron: "* * * * *"})
		w.serve(5 * time.Minute)
		w.started("1 00:01", "1 00:04")
		w.last(protocol.TurnInterrupted, "its runner was told to end")
	})
	scene(t, "an off-peak task that missed its window waits for the next", func(w *world) {
		w.add("/a", protocol.ScheduleTime{Window: "22:00-06:00"})
		time.Sleep(6 * time.Hour)
		w.serve(48 * time.Hour)
		w.started("1 22:00")
	})
	scene(t, "a window holds a cron time back", func(w *world) {
		w.add("/a", protocol.ScheduleTime{Cron: "0 1,2 * * *", Window: "03:00-04:00"})
		w.serve(28 * time.Hour)
		w.started("1 03:00", "2 03:00")
	})
	scene(t, "a pause drops the times that it covers", func(w *world) {
		id := w.add("/a", protocol.ScheduleTime{Cron: "@hourly"})
		_, err := w.Pause(id, true)
		w.serve(150 * time.Minute)
		_, again := w.Pause(id, false)
		w.must(errors.Join(err, again))
		w.serve(time.Hour)
		w.started("1 03:00")
	})
	scene(t, "a folder has one run at a time, and all together four", func(w *world) {
		w.takes = time.Minute
		for _, dir := range []string{"/a", "/a", "/b", "/c", "/d", "/e"} {
			w.add(dir, protocol.ScheduleTime{At: "now"})
		}
		ran, err := w.RunDue(w.Context(), w.connect)
		if w.must(err); len(ran) != 6 {
			w.Fatalf("%d ran", len(ran))
		}
		w.started("1 00:00", "1 00:00", "1 00:00", "1 00:00", "1 00:01", "1 00:01")
	})
	scene(t, "a sleeping runner finds a new schedule, and another process stops it", func(w *world) {
		w.takes = time.Hour
		go w.serve(2 * time.Minute)
		time.Sleep(time.Second)
		id := w.add("/a", protocol.ScheduleTime{At: "now"})
		time.Sleep(time.Minute)
		w.last(protocol.TurnInProgress, "")
		w.must(w.Stop(id))
		time.Sleep(time.Second)
		w.last(protocol.TurnInterrupted, "it was stopped")
		if w.Stop(id) == nil {
			w.Fatal("stopped a run that was over")
		}
		time.Sleep(time.Minute)
	})
	scene(t, "removing a schedule ends its run", func(w *world) {
		w.takes = time.Hour
		id := w.add("/a", protocol.ScheduleTime{At: "now"})
		time.AfterFunc(time.Second, func() { w.must(w.Remove(id)) })
		ran, err := w.RunDue(w.Context(), w.connect)
		if w.must(err); ran[0].LastRun.Status != protocol.TurnInterrupted {
			w.Fatalf("%+v", ran[0].LastRun)
		}
	})
	scene(t, "a list of another format is left alone", func(w *world) {
		file, newer := filepath.Join(w.folder, "list.json"), `{"version": 2}`
		w.must(os.WriteFile(file, []byte(newer), 0o600))
		err := w.Add(protocol.Schedule{ID: "x"})
		if text, _ := os.ReadFile(file); err == nil || !strings.Contains(err.Error(), "format 2") || string(text) != newer {
			w.Fatalf("%v, and the file holds %s", err, text)
		}
	})
}

func TestTimes(t *testing.T) {
	type when = protocol.ScheduleTime
	const york = "America/New_York" // in 2000, the clocks skipped 02:00 on 2 April and repeated 01:00 on 29 October
	for _, c := range []struct {
		now  string
		when when
		want string // the first run, or a part of the error
	}{
		{"01-01 00:00", when{Cron: "0 9 * * mon-fri", Zone: "Asia/Kolkata"}, "01-03 03:30"},
		{"01-01 00:00", when{Cron: " 0  0 13 * FRI", Zone: "UTC"}, "01-07 00:00"},
		{"01-01 00:00", when{Cron: "0 0 * * 7", Zone: "UTC"}, "01-02 00:00"},
		{"04-02 05:00", when{Cron: "30 2 * * *", Zone: york}, "04-02 07:30"},
		{"04-02 05:00", when{At: "2:30", Zone: york}, "04-02 07:30"},
		{"04-02 06:45", when{At: "2:30", Zone: york}, "04-02 07:30"},
		{"04-02 05:00", when{At: "2000-04-02 02:30", Zone: york}, "04-02 07:30"},
		{"04-02 05:00", when{Window: "02:30-04:00", Zone: york}, "04-02 07:00"},
		{"10-29 04:00", when{Cron: "30 1 * * *", Zone: york}, "10-29 05:30"},
		{"10-29 05:30", when{Cron: "30 1 * * *", Zone: york}, "10-30 06:30"},
		{"10-29 05:30", when{Cron: "30 * * * *", Zone: york}, "10-29 06:30"},
		{"01-01 18:00", when{At: "17:30", Zone: "UTC"}, "01-02 17:30"},
		{"01-01 00:00", when{At: "1h30m"}, "01-01 01:30"},
		{"01-01 00:00", when{At: "2000-02-01T09:00:00+02:00", Zone: york}, "02-01 07:00"},
		{"01-01 12:00", when{Window: "22:00 – 24:00", Zone: "UTC"}, "01-01 22:00"},
		{"01-01 00:00", when{}, "give one of"},
		{"01-01 00:00", when{At: "now", Cron: "@daily"}, "give one of"},
		{"01-01 00:00", when{At: "1999-01-01 09:00"}, "in the past"},
		{"01-01 00:00", when{At: "01/02/2030"}, "is no time"},
		{"01-01 00:00", when{Cron: "0 0 30 2 *"}, "never comes"},
		{"01-01 00:00", when{Cron: "* * * * * *"}, "cron expression"},
		{"01-01 00:00", when{Cron: "@every 1s"}, "cron expression"},
		{"01-01 00:00", when{Cron: "@daily", Zone: "Mars/Olympus"}, "no time zone"},
		{"01-01 00:00", when{Window: "06:00-06:00"}, "is no window"},
	} {
		scene(t, "", func(w *world) {
			now, err := time.Parse("2006-01-02 15:04", "2000-"+c.now)
			w.must(err)
			time.Sleep(time.Until(now))
			draft, err := w.Draft(protocol.ScheduleAddParams{Prompt: "tidy", ScheduleTime: c.when})
			got := time.Unix(draft.NextAt, 0).UTC().Format("01-02 15:04")
			if err != nil {
				got = err.Error()
			}
			if !strings.Contains(got, c.want) {
				w.Errorf("%+v at %s gives %s, want %s", c.when, c.now, got, c.want)
			}
		})
	}
}
