// Package app is the interface's event loop. One goroutine owns all its state; whatever waits runs elsewhere.
package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	tui "github.com/lintel/lintel/modules/tui/contract"
	"github.com/lintel/lintel/modules/tui/domain/keys"
)

const (
	// Events are drawn at most once a frameTime. A key is drawn at once.
	frameTime = 33 * time.Millisecond
	// A flood of text is drawn in pieces of mostBacklog bytes, so that a key never waits behind a long frame.
	mostBacklog = 2 << 10
	// pulse moves the spinner and the clocks while something runs.
	pulse = 125 * time.Millisecond
)

// ui joins the parts. Each part owns its own state.
type ui struct {
	launch tui.Launch
	keys   keys.Map
	term   Terminal
	desk   Desk
	link   *link

	session    session
	outbox     outbox
	transcript transcript
	composer   composer
	panels     panels
	approvals  approvals
	status     status

	width, height int
	// shared says that /remote has given out a link.
	shared bool
	// ended, once set, is why the loop ends.
	ended error
}

var errQuit = errors.New("the user has left")

// Run shows the interface until the user leaves or ctx ends.
func Run(ctx context.Context, launch tui.Launch, bound keys.Map, term Terminal, desk Desk) (err error) {
	ctx, stop := context.WithCancel(ctx)
	u := &ui{launch: launch, keys: bound, term: term, desk: desk}
	u.link = &link{ctx: ctx, results: make(chan func()), report: u.transcript.fail}
	u.composer.editor.Label = u.composer.chips.Label
	u.measure()
	u.transcript.add(u.banner())
	u.draw()

	// Connecting is waited for even if the user leaves first, since the caller cleans up after it.
	events, connected := make(chan protocol.Event, 256), make(chan protocol.Client, 1)
	u.link.later(func() func() {
		client, err := launch.Connect(ctx)
		if err != nil {
			close(connected)
			return func() { u.ended = err }
		}
		connected <- client
		return func() { u.connected(client, events) }
	})
	u.link.later(func() func() {
		older := desk.History()
		return func() { u.composer.history.Prepend(older) }
	})
	u.takeFirstInput()

	u.loop(ctx, events)
	if u.transcript.flush(); errors.Is(u.ended, errQuit) {
		u.sayStopped()
	}
	u.term.Draw(Frame{Done: append(u.transcript.take(), u.farewell()...)})
	stop()
	if client := <-connected; client != nil {
		err = client.Close()
	}
	if errors.Is(u.ended, errQuit) {
		return err
	}
	return errors.Join(u.ended, err)
}

func (u *ui) connected(client protocol.Client, events chan<- protocol.Event) {
	u.link.client = client
	u.link.later(func() func() {
		if err := u.link.events(events); u.link.ctx.Err() == nil {
			return func() { u.ended = fmt.Errorf("the engine is gone: %w", err) }
		}
		return nil
	})
	u.begin()
}

func (u *ui) loop(ctx context.Context, events <-chan protocol.Event) {
	timer := time.NewTimer(time.Hour)
	timer.Stop()
	var drawn, due time.Time
	drawBy := func(at time.Time) {
		if due.IsZero() || at.Before(due) {
			due = at
			timer.Reset(time.Until(at))
		}
	}
	draw := func() {
		timer.Stop()
		u.draw()
		if drawn, due = time.Now(), (time.Time{}); u.moving() {
			drawBy(drawn.Add(pulse))
		}
	}
	input := u.term.Input()
	for u.ended == nil {
		select {
		case <-ctx.Done():
			u.ended = errQuit
		case in, ok := <-input:
			if !ok {
				u.ended = errQuit
			} else if u.input(in); len(input) == 0 && u.ended == nil {
				draw()
			}
		case event := <-events:
			if u.event(event); u.transcript.backlog > mostBacklog && !u.panels.full() {
				draw()
			} else {
				drawBy(drawn.Add(frameTime))
			}
		case then := <-u.link.results:
			then()
			drawBy(drawn.Add(frameTime / 4))
		case <-timer.C:
			draw()
		}
	}
}

// moving reports whether the screen changes by time alone. Otherwise the loop sleeps.
func (u *ui) moving() bool {
	if a := u.approvals.first(); a != nil {
		return !a.armed && !u.panels.full()
	}
	if g, ok := u.panels.top().(*guarded); ok && !g.armed {
		return true
	}
	return u.status.flashing() || !u.panels.full() && (u.session.running() || u.status.errand != "")
}

func (u *ui) measure() {
	u.width, u.height = u.term.Size()
	// The last column stays empty, so that no row is taken for one that wraps.
	u.transcript.look.Width = max(u.width-1, 1)
}
