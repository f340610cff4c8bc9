package app

import (
	"errors"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/domain/show"
)

// session is what the events have said of the thread in view.
type session struct {
	// thread has no ID until one is open. While another is being opened, events wait in held.
	thread  protocol.Thread
	opening bool
	held    []protocol.Event
	// used says that the thread has a turn, and so is worth resuming.
	used    bool
	skills  []protocol.Skill
	prompts savedPrompts
	work    work
	goal    *protocol.Goal
	// architecture is nil where there is no policy, or it has not been read yet.
	architecture *protocol.Architecture

	// undoing says that the next Restored is of this client's own undo, which has words of its own.
	undoing bool

	progress
}

// progress is what is known of the running turn. It is the zero value between turns.
type progress struct {
	turnID   string
	began    time.Time
	phase    protocol.Phase
	entered  time.Time // the phase
	stopping bool
	lease    *protocol.Lease
	retry    protocol.Retrying
	retryAt  time.Time
	step     string
}

func (s *session) ready() bool   { return s.thread.ID != "" && !s.opening }
func (s *session) running() bool { return s.turnID != "" }

// watching reports whether another client owns the running turn.
func (s *session) watching() bool { return s.running() && s.lease != nil && !s.lease.Mine }

func (s *session) ref() protocol.ThreadRef { return protocol.ThreadRef{ThreadID: s.thread.ID} }

// adopt takes up the running turn among those that were read, if there is one.
func (s *session) adopt(thread protocol.Thread) {
	lease := s.lease
	s.progress = progress{}
	if n := len(thread.Turns); n > 0 {
		s.used = true
		if last := thread.Turns[n-1]; last.Status == protocol.TurnInProgress && thread.Phase != protocol.PhaseIdle {
			s.progress = progress{turnID: last.ID, began: time.Unix(last.StartedAt, 0), entered: time.Now(), phase: thread.Phase, lease: lease}
		}
	}
	thread.Turns = nil
	s.thread, s.goal = thread, thread.Goal
}

func (u *ui) event(event protocol.Event) {
	s, t := &u.session, &u.transcript
	if s.opening && event.ThreadID != "" {
		s.held = append(s.held, event)
		return
	}
	switch body := event.Body.(type) {
	case protocol.LinkChanged:
		u.status.link = &body
	case protocol.ApprovalRequested:
		u.requested(event.ThreadID, protocol.Approval(body))
	case protocol.ApprovalResolved:
		u.approvals.remove(body.ApprovalID)
	}
	if event.ThreadID != s.thread.ID {
		return
	}
	switch body := event.Body.(type) {
	case protocol.MessageDelta:
		t.extend(protocol.Delta(body))
	case protocol.ReasoningDelta:
		t.extend(protocol.Delta(body))
	case protocol.OutputDelta:
		t.extend(protocol.Delta(body))
	case protocol.OutputProgress:
		t.extend(protocol.Delta{ItemID: body.ItemID, Delta: body.LastLine + "\n"})
	case protocol.ItemStarted:
		t.start(body.Item)
	case protocol.ItemCompleted:
		if message, ok := body.Item.Body.(protocol.UserMessage); ok {
			u.outbox.arrived(show.Words(message.Content))
		}
		t.complete(body.Item)
	case protocol.TurnStarted:
		s.used, s.progress = true, progress{turnID: body.Turn.ID, began: time.Now(), entered: time.Now(), lease: s.lease}
	case protocol.TurnCompleted:
		u.turnEnded(body.Turn)
	case protocol.PhaseChanged:
		if s.phase, s.entered = body.Phase, time.Now(); body.Phase != protocol.PhaseAwaitingModel {
			s.retry = protocol.Retrying{}
		}
	case protocol.Retrying:
		s.retry, s.retryAt = body, time.Now().Add(time.Duration(body.WaitMs)*time.Millisecond)
	case protocol.PlanUpdated:
		s.step = ""
		for _, step := range body.Plan {
			if step.Status == "inProgress" {
				s.step = step.Step
			}
		}
	case protocol.UsageUpdated:
		s.thread.TokenUsage = body.TokenUsage
	case protocol.ThreadChanged:
		s.thread, s.undoing = body.Thread, false
	case protocol.Restored:
		if s.undoing {
			mark(&t.printed, body.Item.ID)
		} else {
			u.survey()
		}
		s.undoing = false
		t.complete(body.Item)
	case protocol.LeaseChanged:
		s.lease = &body.Lease
	case protocol.Snapshot:
		u.catchUp(body.Thread.Turns)
		if s.adopt(body.Thread); !s.running() {
			t.flush()
		}
		// The questions that still wait are sent again.
		u.approvals = approvals{}
	case protocol.Warning:
		t.warn(sentence(body.Message))
	default:
		u.workEvent(body)
	}
}

func (u *ui) turnEnded(turn protocol.Turn) {
	s := &u.session
	for _, draft := range u.outbox.ended(turn.ID) {
		u.composer.restore(draft)
	}
	if turn.ID != s.turnID {
		return
	}
	u.transcript.flush()
	u.transcript.end(turn)
	switch {
	case turn.Status == protocol.TurnFailed:
		u.notify("The turn failed")
	case turn.Status == protocol.TurnDone && len(u.outbox.letters) == 0:
		u.notify("Done: " + u.transcript.reply)
	}
	// A turn without the model is the user's own command, whose changes are not listed.
	if s.progress = (progress{}); len(turn.Files) > 0 || turn.Usage.TotalTokens == 0 {
		u.survey()
	}
}

// survey reads what the status line and the completions need, and what a turn may have changed.
func (u *ui) survey() {
	id := u.session.thread.ID
	try(u.link, protocol.SkillsList, u.place(), func(skills protocol.Page[protocol.Skill], _ error) {
		if u.session.thread.ID == id {
			u.session.skills = skills.Data
		}
	})
	try(u.link, protocol.ArchitectureRead, u.place(), func(read protocol.Architecture, err error) {
		if u.session.thread.ID != id {
			return
		}
		u.session.architecture, u.status.badPolicy = &read, err != nil && !errors.Is(err, protocol.CodeNotFound)
		if err != nil {
			u.session.architecture = nil
		}
	})
}

// place is the thread's folder, or that in which one will be opened.
func (u *ui) place() protocol.Place {
	if u.session.thread.ID == "" {
		return protocol.Place{Cwd: u.launch.Opening.Cwd}
	}
	return protocol.Place{Cwd: u.session.thread.Cwd}
}

func (u *ui) interrupt() {
	switch s := &u.session; {
	case s.watching():
		u.status.flash("Another client owns this turn")
	case s.running():
		s.stopping = true
		try(u.link, protocol.TurnInterrupt, protocol.TurnInterruptParams{ThreadID: s.thread.ID, TurnID: s.turnID}, func(_ protocol.Empty, err error) {
			// A conflict means that the turn has ended by itself.
			if err != nil && !errors.Is(err, protocol.CodeConflict) {
				s.stopping = false
				u.transcript.fail(err)
			}
		})
	}
}

func (u *ui) takeOver() {
	ask(u.link, protocol.LeaseTake, u.session.ref(), func(lease protocol.Lease) { u.session.lease = &lease })
}
