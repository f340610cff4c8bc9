package app

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/domain/show"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// outbox holds each message until it shows in the thread. One that never does goes back to the editor.
type outbox struct {
	letters []*letter
	// lastEnded holds the newest turns that ended, since a turn may end before the call that started it returns.
	lastEnded []string
}

type letter struct {
	draft string
	input []protocol.Input
	// how is "queued", "steering", or "" for a message that starts a turn at once.
	how    string
	posted bool
	turnID string
}

func (o *outbox) remove(gone *letter) bool {
	i := slices.Index(o.letters, gone)
	if i >= 0 {
		o.letters = slices.Delete(o.letters, i, i+1)
	}
	return i >= 0
}

func (o *outbox) arrived(words string) {
	if i := slices.IndexFunc(o.letters, func(l *letter) bool { return show.Words(l.input) == words }); i >= 0 {
		o.remove(o.letters[i])
	}
}

// ended gives the drafts that a turn has left unsent, the newest first.
func (o *outbox) ended(turnID string) (drafts []string) {
	o.lastEnded = append(o.lastEnded[max(len(o.lastEnded)-16, 0):], turnID)
	for _, l := range slices.Backward(slices.Clone(o.letters)) {
		if l.turnID == turnID && o.remove(l) {
			drafts = append(drafts, l.draft)
		}
	}
	return drafts
}

func (o *outbox) draw(look show.Look) (lines []text.Line) {
	const most = 3
	for _, l := range o.letters[:min(len(o.letters), most)] {
		words, how := show.Words(l.input), ""
		if l.how != "" {
			how = l.how + ": "
		}
		lines = append(lines, text.Row(text.Muted.Of("  ↳ "+how), text.Default.Of(text.OneLine(words[:min(len(words), 4*look.Width)]))).Clip(look.Width))
	}
	if len(o.letters) > most {
		lines = append(lines, look.Aside(fmt.Sprintf("  and %d more", len(o.letters)-most))...)
	}
	return lines
}

// submit sends the editor's text as a command, a shell command or a message.
func (u *ui) submit(queue bool) {
	typed := strings.TrimSpace(show.Words(u.composer.chips.Message(u.composer.editor.Text())))
	name, _, _ := strings.Cut(text.OneLine(typed[:min(len(typed), 200)]), " ")
	switch {
	case typed == "", typed == "!":
	case name[0] == '/' && (!strings.ContainsAny(name[1:], "/.") || findCommand(u.commands(), name[1:]) >= 0): // and not a path
		u.command(name[1:], strings.TrimSpace(typed[len(name):]))
	case typed[0] == '!':
		if u.free("A shell command") {
			draft := u.takeDraft()
			u.transcript.own = strings.TrimSpace(typed[1:])
			try(u.link, protocol.ThreadShell, protocol.ThreadShellParams{ThreadID: u.session.thread.ID, Command: u.transcript.own}, func(_ protocol.TurnResult, err error) {
				if err != nil {
					u.transcript.fail(err)
					u.composer.restore(draft)
				}
			})
		}
	default:
		u.send(u.takeDraft(), queue)
	}
}

// free reports whether the thread is open and idle, and otherwise says what has to wait.
func (u *ui) free(what string) bool {
	switch {
	case !u.session.ready():
		u.status.flash("No thread is open yet")
	case u.session.running():
		u.status.flash(what + " must wait for this turn")
	default:
		return true
	}
	return false
}

// send steers the running turn with a draft, unless it is to be queued or there is none.
func (u *ui) send(draft string, queue bool) {
	l := &letter{draft: draft, input: u.composer.chips.Message(draft)}
	if busy := u.session.running() || len(u.outbox.letters) > 0; busy && (queue || u.session.watching()) {
		l.how = "queued"
	} else if busy {
		l.how = "steering"
	}
	u.outbox.letters = append(u.outbox.letters, l)
	u.post()
}

// post hands the engine the letters that it does not have, once the thread is open.
func (u *ui) post() {
	if !u.session.ready() {
		return
	}
	thread, to := u.session.thread.ID, u.link
	for _, l := range u.outbox.letters {
		if l.posted {
			continue
		}
		l.posted = true
		steer := l.how == "steering"
		to.inOrder(func() func() {
			if steer {
				taken, err := protocol.Call(to.ctx, to.client, protocol.TurnSteer, protocol.TurnSteerParams{ThreadID: thread, Input: l.input})
				if !errors.Is(err, protocol.CodeConflict) {
					return func() { u.posted(l, taken.TurnID, err) }
				}
			}
			started, err := protocol.Call(to.ctx, to.client, protocol.TurnStart, protocol.TurnStartParams{ThreadID: thread, Input: l.input, Queue: true})
			return func() { u.posted(l, started.Turn.ID, err) }
		})
	}
}

func (u *ui) posted(l *letter, turnID string, err error) {
	if l.turnID = turnID; err != nil {
		u.transcript.fail(err)
	}
	if (err != nil || slices.Contains(u.outbox.lastEnded, turnID)) && u.outbox.remove(l) {
		u.composer.restore(l.draft)
	}
}
