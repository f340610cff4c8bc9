package app

import (
	"slices"
	"time"

	"github.com/lintel/lintel/modules/tui/domain/show"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// mostActivity bounds the rows of unfinished output in the live area.
const mostActivity = 16

func (u *ui) look() show.Look { return u.transcript.look }

func (u *ui) draw() {
	u.measure()
	if u.panels.full() {
		lines, caret := u.panels.top().draw(u.look(), u.height)
		if u.approvals.first() != nil && len(lines) > 0 {
			lines[len(lines)-1] = text.Row(text.Yellow.Bold("  Lintel waits for your answer. Close this view to give it.")).Clip(u.width)
			u.approvals.hide()
		}
		u.term.Draw(Frame{Live: lines, Caret: caret, Full: true})
		return
	}
	activity := u.transcript.advance()
	controls, caret := u.controls()
	if u.approvals.first() != nil {
		activity = nil
	}
	activity = text.BreakAll(text.Tail(activity, mostActivity), u.look().Width)
	live := slices.Concat(text.Tail(activity, min(u.height-1-len(controls), mostActivity)), controls)
	if caret != nil {
		caret.Y += len(live) - len(controls)
	}
	// On a very low screen, the rows around the caret are the ones to keep.
	if extra := len(live) - u.height; extra > 0 {
		if caret != nil {
			extra = min(extra, caret.Y)
			caret.Y -= extra
		}
		live = live[extra : extra+u.height]
	}
	u.term.Draw(Frame{Done: u.transcript.take(), Live: live, Caret: caret})
}

// controls is the lower part of the live area: a question, or what is going on above the editor.
func (u *ui) controls() (lines []text.Line, caret *Point) {
	add := func(more []text.Line, at *Point) {
		if at != nil {
			caret = &Point{at.X, at.Y + len(lines)}
		}
		lines = append(lines, more...)
	}
	gap := []text.Line{{}}
	add(gap, nil)
	room := u.height - 2
	if a := u.approvals.first(); a != nil {
		add(a.draw(u.look(), room, &u.transcript))
		return lines, caret
	}
	if p := u.panels.top(); p != nil {
		add(p.draw(u.look(), room))
		return lines, caret
	}
	if working := slices.Concat(u.working(time.Now()), u.session.work.draw(u.look()), u.outbox.draw(u.look())); len(working) > 0 {
		add(append(working, gap...), nil)
	}
	add(u.composer.draw(u.look(), max(min(u.height/2, 12), 1), u.placeholder()))
	if list := u.composer.completion.draw(u.look(), room-len(lines)); len(list) > 0 {
		add(list, nil)
	} else {
		add(u.statusLine(), nil)
	}
	return lines, caret
}
