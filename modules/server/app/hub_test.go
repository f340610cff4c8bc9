package app_test

import (
	"context"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/server/app"
	server "github.com/lintel/lintel/modules/server/contract"
)

// puppet is an engine's client whose one thread does what a test says. These tests are about time; those in
// cmd/lintel have the real engine.
type puppet struct {
	events  chan protocol.Event
	closed  chan struct{}
	stored  []protocol.Turn
	answers []protocol.Decision
}

func (p *puppet) Submit(_ context.Context, _ string, params, result any) error {
	switch result := result.(type) {
	case *protocol.ThreadResult:
		result.Thread = protocol.Thread{ID: "thread", Phase: protocol.PhaseIdle, Turns: p.stored}
	case *protocol.TurnResult:
		result.Turn.ID = "turn"
	}
	if answer, ok := params.(protocol.ApprovalAnswerParams); ok {
		p.answers = append(p.answers, answer.Decision)
	}
	return nil
}

// Next has no event that waits, since emit returns only when the hub is at rest.
func (p *puppet) Next(ctx context.Context) (protocol.Event, error) {
	select {
	case event := <-p.events:
		return event, nil
	case <-p.closed:
		return protocol.Event{}, io.EOF
	case <-ctx.Done():
		return protocol.Event{}, ctx.Err()
	}
}

func (p *puppet) Close() error {
	close(p.closed)
	return nil
}

type stage struct {
	t      *testing.T
	hub    server.Hub
	engine *puppet // the newest
	stored []protocol.Turn
}

func play(t *testing.T, test func(*stage)) {
	synctest.Test(t, func(t *testing.T) {
		s := &stage{t: t}
		s.hub = app.New(func() protocol.Client {
			s.engine = &puppet{events: make(chan protocol.Event), closed: make(chan struct{}), stored: s.stored}
			return s.engine
		}, "host", func() protocol.Setup { return protocol.Setup{} })
		defer s.hub.Close()
		test(s)
	})
}

func (s *stage) join(dialect protocol.Dialect, opening protocol.Opening) server.Conn {
	c := s.hub.Connect(protocol.InitializeParams{Lintel: &dialect})
	if _, err := protocol.Call(s.t.Context(), c, protocol.ThreadResume, protocol.ThreadResumeParams{ThreadID: "thread", Opening: opening}); err != nil {
		s.t.Fatal(err)
	}
	return c
}

func (s *stage) emit(bodies ...protocol.EventBody) {
	for _, body := range bodies {
		s.engine.events <- protocol.Event{ThreadID: "thread", TurnID: "turn", Body: body}
	}
	synctest.Wait()
}

// due takes the events that a client can have without waiting.
func due(c server.Conn) (bodies []protocol.EventBody, err error) {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	for {
		event, err := c.Next(ctx)
		if err != nil {
			return bodies, err
		}
		bodies = append(bodies, event.Body)
	}
}

func (s *stage) gets(c server.Conn, want ...protocol.EventBody) {
	s.t.Helper()
	synctest.Wait()
	if got, _ := due(c); !reflect.DeepEqual(got, want) {
		s.t.Errorf("got %+v, want %+v", got, want)
	}
}

var (
	begins = protocol.TurnStarted{Turn: protocol.Turn{ID: "turn", StartedAt: 1, Status: protocol.TurnInProgress}}
	ends   = protocol.TurnCompleted{Turn: protocol.Turn{ID: "turn", StartedAt: 1, Status: protocol.TurnDone}}
	runs   = protocol.ItemStarted{Item: protocol.Item{ID: "item", Body: protocol.CommandExecution{}}}
)

func output(text string) protocol.OutputDelta {
	return protocol.OutputDelta{ItemID: "item", Delta: text}
}

func TestDeliveryProfiles(t *testing.T) {
	play(t, func(s *stage) {
		near, far := s.join(protocol.Dialect{}, protocol.Opening{}), s.join(protocol.Dialect{Delivery: protocol.DeliveryReplayable}, protocol.Opening{})
		s.emit(begins, runs, output("one\n"))
		s.gets(near, protocol.Synced{}, begins, runs, output("one\n"))
		s.gets(far, protocol.Synced{}, begins, runs, protocol.OutputProgress{ItemID: "item", Bytes: 4, LastLine: "one"})

		s.emit(output("tw"), output("o\n\n"))
		time.Sleep(29 * time.Millisecond)
		s.gets(near)
		time.Sleep(time.Millisecond)
		s.gets(near, output("two\n\n"))
		time.Sleep(119 * time.Millisecond)
		s.gets(far)
		time.Sleep(time.Millisecond)
		s.gets(far, protocol.OutputProgress{ItemID: "item", Bytes: 9, LastLine: "two"})

		s.emit(output("3"), ends)
		s.gets(far, protocol.OutputProgress{ItemID: "item", Bytes: 10, LastLine: "3"}, ends)
	})
}

func TestSlowClientIsCutOffAlone(t *testing.T) {
	play(t, func(s *stage) {
		slow, quick := s.join(protocol.Dialect{}, protocol.Opening{}), s.join(protocol.Dialect{}, protocol.Opening{})
		s.emit(begins, runs)
		s.gets(quick, protocol.Synced{}, begins, runs)
		flood := output(strings.Repeat("x", 1<<20))
		for range 40 {
			s.emit(flood, protocol.Warning{})
			s.gets(quick, flood, protocol.Warning{})
		}
		if got, err := due(slow); len(got) >= 80 || !strings.Contains(err.Error(), "behind") {
			t.Errorf("the slow client got %d events, and %v", len(got), err)
		}
	})
}

func TestThreadIsReleasedOnlyWhenDeserted(t *testing.T) {
	play(t, func(s *stage) {
		c := s.join(protocol.Dialect{ClientID: "away"}, protocol.Opening{})
		s.emit(begins)
		c.Drop()
		if time.Sleep(time.Hour); s.hub.Idle() {
			t.Fatal("a running thread was released")
		}
		s.emit(ends)
		if time.Sleep(59 * time.Second); s.hub.Idle() {
			t.Fatal("the thread did not wait for its client")
		}
		if time.Sleep(2 * time.Second); !s.hub.Idle() {
			t.Fatal("the thread is still open")
		}
	})
}

func TestFirstToActOwnsTheEnginesTurn(t *testing.T) {
	play(t, func(s *stage) {
		first, second := s.join(protocol.Dialect{Device: "first"}, protocol.Opening{}), s.join(protocol.Dialect{}, protocol.Opening{})
		s.emit(begins)
		steer := protocol.TurnSteerParams{ThreadID: "thread"}
		_, allowed := protocol.Call(t.Context(), first, protocol.TurnSteer, steer)
		_, refused := protocol.Call(t.Context(), second, protocol.TurnSteer, steer)
		if refusal, ok := errors.AsType[*protocol.Error](refused); allowed != nil || !ok || refusal.Code != protocol.CodeConflict {
			t.Errorf("the first got %v, and the second %v", allowed, refused)
		}
		s.gets(second, protocol.Synced{}, begins, protocol.LeaseChanged{Lease: protocol.Lease{Host: "host", Client: "unnamed", Device: "first", RunID: "turn"}})
	})
}

func TestUnattendedOwnerIsNotKeptWaiting(t *testing.T) {
	play(t, func(s *stage) {
		person, script := s.join(protocol.Dialect{}, protocol.Opening{}), s.join(protocol.Dialect{}, protocol.Opening{Unattended: true})
		_, err := protocol.Call(t.Context(), script, protocol.TurnStart, protocol.TurnStartParams{ThreadID: "thread"})
		if err := errors.Join(err, person.Close()); err != nil {
			t.Fatal(err)
		}
		if s.emit(begins, protocol.ApprovalRequested{ID: "question"}); !reflect.DeepEqual(s.engine.answers, []protocol.Decision{protocol.Decline}) {
			t.Errorf("the answers are %v", s.engine.answers)
		}
	})
}

func TestOpeningInTheMiddleOfTheEnginesTurn(t *testing.T) {
	play(t, func(s *stage) {
		logged, running := protocol.Item{ID: "logged", Body: protocol.AgentMessage{}}, begins.Turn
		running.Items = []protocol.Item{logged}
		s.stored = []protocol.Turn{running}
		c := s.join(protocol.Dialect{}, protocol.Opening{})
		s.emit(begins, protocol.ItemStarted{Item: logged}, protocol.ItemCompleted{Item: logged}, output("of an unknown item"), protocol.ItemCompleted(runs), ends)
		s.gets(c, protocol.Synced{}, runs, protocol.ItemCompleted(runs), ends)
	})
}

func TestMaxItemsCutsARunningTurnButKeepsItsOpenItems(t *testing.T) {
	play(t, func(s *stage) {
		s.join(protocol.Dialect{}, protocol.Opening{})
		s.emit(begins, runs)
		var items []protocol.Item
		for _, id := range []string{"a", "b", "c", "d", "e"} {
			item := protocol.Item{ID: id, Body: protocol.AgentMessage{}}
			s.emit(protocol.ItemStarted{Item: item}, protocol.ItemCompleted{Item: item})
			items = append(items, item)
		}
		want := begins.Turn
		want.Items, want.Omitted = []protocol.Item{runs.Item, items[3], items[4]}, 3

		c := s.hub.Connect(protocol.InitializeParams{Lintel: &protocol.Dialect{}})
		if _, err := protocol.Call(t.Context(), c, protocol.ThreadRejoin, protocol.ThreadRejoinParams{ThreadID: "thread", MaxItems: 2}); err != nil {
			t.Fatal(err)
		}
		s.gets(c, protocol.Snapshot{Thread: protocol.Thread{ID: "thread", Phase: protocol.PhaseIdle, Turns: []protocol.Turn{want}}}, protocol.Synced{})
	})
}
