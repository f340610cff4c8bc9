package app

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/domain/keys"
	"github.com/lintel/lintel/modules/tui/domain/show"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// A question takes no key until it has been in view for a moment, and the user has stopped typing.
const moment, typingPause = 300 * time.Millisecond, 800 * time.Millisecond

// approvals are the questions that wait, of which the first is shown.
type approvals struct{ waiting []*approval }

func (a *approvals) first() *approval {
	if len(a.waiting) == 0 {
		return nil
	}
	return a.waiting[0]
}

func (a *approvals) remove(id string) {
	a.waiting = slices.DeleteFunc(a.waiting, func(w *approval) bool { return w.ID == id })
}

// hide makes the first question wait for its moment again, as something else is in front of it.
func (a *approvals) hide() { a.first().seen, a.first().armed = time.Time{}, false }

type approval struct {
	protocol.Approval
	// The field, while there is one, is in front of the choices.
	choices *menu
	field   *field
	// seen is when it was first drawn, and typed when the user last wrote in the editor.
	seen, typed time.Time
	// armed says that it has been drawn ready for keys, and spilled that its subject is in the scrollback.
	armed, spilled bool
	// watcher, if set, is shown in place of the choices, which are another client's.
	watcher func() string
}

func (a *approval) press(key keys.Key) {
	if f := a.field; f == nil {
		a.choices.press(key)
	} else if f.press(key) && a.field == f {
		a.field = nil
	}
}

// draw shows all of the subject above the question: in the live area if it fits, and otherwise in the scrollback.
func (a *approval) draw(look show.Look, height int, t *transcript) ([]text.Line, *Point) {
	now := time.Now()
	if a.seen.IsZero() {
		a.seen = now
	}
	a.armed = a.armed || now.Sub(a.seen) >= moment && now.Sub(a.typed) >= typingPause
	if a.field != nil {
		lines, caret := a.field.draw(look, height)
		if subject := look.Subject(a.Approval); len(subject) > 0 && !a.spilled && len(subject)+1+len(lines) <= height {
			lines, caret.Y = slices.Concat(subject, []text.Line{{}}, lines), caret.Y+len(subject)+1
		}
		return lines, caret
	}
	title := a.choices.title
	if a.Agent != "" {
		title = a.Agent + " asks: " + title
	}
	head := text.Hang(text.Lines(title, text.Style{Bold: true}), look.Width, text.Yellow.Bold("? "))
	if a.Reason != "" && a.Reason != a.choices.title {
		head = append(head, text.Hang(text.Lines(sentence(a.Reason), text.Style{}), look.Width, text.Spaces(2))...)
	}
	gap := []text.Line{{}}
	choices, foot := a.choices.rows(look.Width, len(a.choices.options), true), hints(look, "↑↓ choose", "enter confirm", "esc stop the turn")
	if watcher := a.watcher(); watcher != "" {
		choices, foot = look.Aside(watcher), nil
	} else if !a.armed {
		dim(choices)
		if foot = make([]text.Line, len(foot)); now.Sub(a.typed) < typingPause {
			foot[0] = text.Row(text.Muted.Of("  Your keys still go to your draft")).Clip(look.Width)
		}
	}
	lines := slices.Concat(head, gap, choices, gap, foot)
	if !a.spilled {
		if subject := look.Subject(a.Approval); len(subject)+1+len(lines) > height && len(subject) > 0 {
			t.add(subject)
			mark(&t.spilled, a.ItemID)
			a.spilled = true
		} else if len(subject) > 0 {
			lines = slices.Concat(subject, gap, lines)
		}
	}
	return lines, nil
}

// pressApproval keeps what is typed too early in the draft, so that it neither answers nor is lost.
func (u *ui) pressApproval(a *approval, key keys.Key) {
	switch {
	case key.Action == keys.Transcript, key.Action == keys.Open:
		u.showTranscript(key.Action == keys.Open)
	case a.armed && !u.session.watching():
		a.press(key)
	case key.Text != "" || key.Action == keys.DeleteBack:
		u.composer.press(key, u.look().Width)
		a.typed = time.Now()
	case key.Action == keys.Cancel && u.session.watching():
		u.press(key)
	}
}

func (u *ui) requested(threadID string, question protocol.Approval) {
	if slices.ContainsFunc(u.approvals.waiting, func(a *approval) bool { return a.ID == question.ID }) {
		return
	}
	a := &approval{Approval: question, watcher: u.watcher}
	if u.composer.editor.Text() != "" {
		a.typed = u.composer.typed
	}
	answer := func(answer protocol.Answer) {
		u.approvals.remove(a.ID)
		params := protocol.ApprovalAnswerParams{ThreadID: threadID, ApprovalID: a.ID, Answer: answer}
		try(u.link, protocol.ApprovalAnswer, params, func(_ protocol.Empty, err error) {
			if err != nil && !errors.Is(err, protocol.CodeNotFound) {
				u.transcript.fail(err)
				u.requested(threadID, question)
			} else if err == nil && answer.Decision == protocol.AcceptAlways && (a.ItemID == "" || a.Agent != "") {
				// A call of this thread says so itself.
				u.transcript.add(append(u.look().Note("Saved for all threads:"), u.look().Aside(strings.Join(a.Rules, "\n"))...))
			}
		})
	}
	if len(question.Questions) > 0 {
		a.interview(map[string]string{}, 0, answer)
	} else {
		a.decide(u.look(), answer)
	}
	u.approvals.waiting = append(u.approvals.waiting, a)
	u.notify(a.choices.title + " " + question.Command)
}

func (a *approval) decide(look show.Look, answer func(protocol.Answer)) {
	with := func(d protocol.Decision) func() { return func() { answer(protocol.Answer{Decision: d}) } }
	a.choices = &menu{title: a.Reason, cancel: with(protocol.Cancel)}
	switch {
	case a.Command != "":
		a.choices.title = "Run this command?"
	case len(a.Changes) > 0 && !strings.HasSuffix(a.Reason, "?"):
		a.choices.title = look.Proposal(a.Changes)
	case a.Host != "":
		a.choices.title = "Connect to this host?"
	case !strings.HasSuffix(a.Reason, "?"):
		a.choices.title = "Allow this?"
	}
	options := []option{{key: "y", label: "Yes", pick: with(protocol.Accept)}}
	if len(a.Modes) > 0 {
		a.choices.title, options = "Carry out this plan?", nil
		for _, mode := range a.Modes {
			options = append(options, option{key: string(mode[:1]), label: "Yes, in " + string(mode) + " mode", hint: aboutMode(mode), pick: func() {
				answer(protocol.Answer{Decision: protocol.Accept, Mode: mode})
			}})
		}
		a.Reason, options[0].key = a.choices.title, "y"
	}
	if a.ForSession {
		options = append(options, option{key: "t", label: "Yes, for the rest of this thread", pick: with(protocol.AcceptForSession)})
	}
	if len(a.Rules) > 0 {
		options = append(options, option{key: "a", label: "Always, by saving this rule", detail: strings.Join(a.Rules, "\n"), pick: with(protocol.AcceptAlways)})
	}
	a.choices.offer(append(options, option{key: "n", label: "No", pick: with(protocol.Decline)}, option{key: "r", label: "No, and say what to do instead", pick: func() {
		a.field = &field{title: "What should Lintel do instead?", cancel: func() {}, done: func(reason string) {
			answer(protocol.Answer{Decision: protocol.Decline, Reason: reason})
		}}
	}}))
}

// interview puts the questions from the nth on, one at a time.
func (a *approval) interview(answers map[string]string, n int, answer func(protocol.Answer)) {
	if n == len(a.Questions) {
		answer(protocol.Answer{Decision: protocol.Accept, Answers: answers})
		return
	}
	question := a.Questions[n]
	give := func(words string) {
		answers[question.ID] = words
		a.interview(answers, n+1, answer)
	}
	title := question.Question
	if len(a.Questions) > 1 {
		title += fmt.Sprintf(" (%d of %d)", n+1, len(a.Questions))
	}
	a.choices = &menu{title: title, cancel: func() { answer(protocol.Answer{Decision: protocol.Cancel}) }}
	var options []option
	for _, o := range question.Options {
		options = append(options, option{label: o.Label, hint: o.Description, pick: func() { give(o.Label) }})
	}
	a.choices.offer(append(options, option{label: "Type an answer", pick: func() { a.field = &field{title: title, about: a.Reason, done: give, cancel: func() {}} }}))
}
