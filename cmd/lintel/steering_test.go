//go:build linux

package main

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

// held makes a reply that waits: arrived says that its request has come, and release lets it go.
func held(reply scripted.Reply) (_ scripted.Reply, arrived <-chan struct{}, release func()) {
	came, gate := make(chan struct{}, 1), make(chan struct{})
	reply.Arrived, reply.Gate = came, gate
	return reply, came, func() { close(gate) }
}

func refused[P, R any](s *session, code protocol.Code, op protocol.Op[P, R], params P) {
	s.t.Helper()
	_, err := protocol.Call(s.t.Context(), s.client, op, params)
	if refusal, ok := errors.AsType[*protocol.Error](err); !ok || refusal.Code != code {
		s.t.Errorf("%s gave %v, want %s", op.Method, err, code)
	}
}

// told reports whether request n, counted from 0, brought the model this text.
func (s *session) told(n int, text string) bool {
	return slices.ContainsFunc(s.model.Requests()[n].New, func(news string) bool { return strings.Contains(news, text) })
}

func TestSteeringReachesTheNextStepEvenAfterTheLastReply(t *testing.T) {
	first, arrived, release := held(done)
	s := newSession(t, protocol.ModeAuto, first, done)
	turn := s.say("Start.")
	<-arrived
	refused(s, protocol.CodeConflict, protocol.TurnSteer, protocol.TurnSteerParams{ThreadID: s.thread.ID, Input: words("Wrong."), ExpectedTurnID: "another"})
	call(s, protocol.TurnSteer, protocol.TurnSteerParams{ThreadID: s.thread.ID, Input: words("And this."), ExpectedTurnID: turn.ID})
	release()
	s.ends(protocol.TurnDone)
	if !s.told(1, "And this.") || s.told(1, "Wrong.") {
		t.Error(s.model.Requests()[1].New)
	}
	refused(s, protocol.CodeConflict, protocol.TurnSteer, protocol.TurnSteerParams{ThreadID: s.thread.ID, Input: words("Late."), ExpectedTurnID: turn.ID})
}

func TestQueuedTurnsRunInOrderAndCanBeWithdrawn(t *testing.T) {
	first, arrived, release := held(done)
	s := newSession(t, protocol.ModeAuto, first, done)
	s.say("One.")
	<-arrived
	queue := func(text string) protocol.Turn {
		return call(s, protocol.TurnStart, protocol.TurnStartParams{ThreadID: s.thread.ID, Input: words(text), Queue: true, TraceID: "trace"}).Turn
	}
	two, three := queue("Two."), queue("Three.")
	call(s, protocol.TurnInterrupt, protocol.TurnInterruptParams{ThreadID: s.thread.ID, TurnID: two.ID})
	s.ends(protocol.TurnInterrupted)
	release()
	s.ends(protocol.TurnDone)
	if last := s.ends(protocol.TurnDone); last.ID != three.ID || last.TraceID != "trace" || !s.told(1, "Three.") || s.told(1, "Two.") {
		t.Errorf("%+v, told %q", last, s.model.Requests()[1].New)
	}
}

func TestModeAndFolderHoldForOneTurn(t *testing.T) {
	s := newSession(t, protocol.ModeAuto, runs("touch planned"), done, runs("touch inner"), done, runs("touch outer"), done)
	s.write("sub/README", "")
	for _, setup := range []protocol.Setup{{Mode: protocol.ModePlan}, {Cwd: s.dir + "/sub"}, {}} {
		call(s, protocol.TurnStart, protocol.TurnStartParams{ThreadID: s.thread.ID, Input: words("Touch."), Setup: setup})
		s.ends(protocol.TurnDone)
	}
	if s.exists("planned") || !s.exists("sub/inner") || !s.exists("outer") {
		t.Error(s.exists("planned"), s.exists("sub/inner"), s.exists("outer"))
	}
}

func TestJobsEndWhenTheThreadLeavesTheirFolder(t *testing.T) {
	serves := scripted.Reply{Calls: []scripted.Call{use("exec_command", map[string]any{"cmd": "sleep 600", "yield_time_ms": 1})}}
	s := newSession(t, protocol.ModeAuto, serves, done, serves, done)
	s.write("sub/README", "")
	ended := func() {
		t.Helper()
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		defer stop()
		for {
			event, err := s.client.Next(ctx)
			must(t, err)
			if notice, ok := event.Body.(protocol.Notice); ok && strings.Contains(notice.Text, "Stopped part-way") {
				return
			}
		}
	}
	s.turns("Serve here.")
	call(s, protocol.TurnStart, protocol.TurnStartParams{ThreadID: s.thread.ID, Input: words("Serve there."), Setup: protocol.Setup{Cwd: s.dir + "/sub"}})
	ended()
	if jobs := call(s, protocol.JobList, protocol.ThreadRef{ThreadID: s.thread.ID}).Data; len(jobs) != 1 {
		t.Fatalf("the thread's own folder has the jobs %v", jobs)
	}
	call(s, protocol.ThreadSetupSet, protocol.ThreadSetupSetParams{ThreadID: s.thread.ID, Setup: protocol.Setup{Cwd: s.dir + "/sub"}})
	ended()
}

func TestARunningTurnTakesANewMode(t *testing.T) {
	first, arrived, release := held(runs("touch made"))
	s := newSession(t, protocol.ModeAuto, first, done)
	s.say("Touch.")
	<-arrived
	call(s, protocol.ThreadSetupSet, protocol.ThreadSetupSetParams{ThreadID: s.thread.ID, Setup: protocol.Setup{Mode: protocol.ModeBuild}})
	release()
	s.answer(protocol.Decline, "")
	s.ends(protocol.TurnDone)
	refused(s, protocol.CodeInvalid, protocol.ThreadSetupSet, protocol.ThreadSetupSetParams{ThreadID: s.thread.ID, Setup: protocol.Setup{Mode: "careful"}})
}

func TestARepeatedFailureIsPointedOutAndThenStopped(t *testing.T) {
	s := newSession(t, protocol.ModeAuto, slices.Repeat([]scripted.Reply{runs("exit 1")}, 5)...)
	s.say("Try.")
	turn := s.ends(protocol.TurnFailed)
	if s.told(2, "has failed") || !s.told(3, "has failed 3 times") || !strings.Contains(turn.Error.Message, "same failing call") {
		t.Error(turn.Error, s.model.Requests()[3].New)
	}
}

func TestTheUsersOwnCommandReachesTheNextTurn(t *testing.T) {
	s := newSession(t, protocol.ModePlan, done)
	call(s, protocol.ThreadShell, protocol.ThreadShellParams{ThreadID: s.thread.ID, Command: "touch mine; echo made it"})
	s.ends(protocol.TurnDone)
	s.say("See that?")
	s.ends(protocol.TurnDone)
	if !s.exists("mine") || !s.told(0, "made it") {
		t.Error(s.exists("mine"), s.model.Requests()[0].New)
	}
	refused(s, protocol.CodeNotFound, protocol.ThreadUndo, protocol.UndoParams{ThreadID: s.thread.ID, Files: true})
}

func TestAStricterModeReachesTheRestOfABatch(t *testing.T) {
	s := newSession(t, protocol.ModeAuto, runs("mkfifo go; echo waiting; read line < go", "touch made"), done)
	s.say("Work.")
	next[protocol.OutputDelta](s)
	call(s, protocol.ThreadSetupSet, protocol.ThreadSetupSetParams{ThreadID: s.thread.ID, Setup: protocol.Setup{Mode: protocol.ModePlan}})
	s.write("go", "on\n")
	if s.ends(protocol.TurnDone); s.exists("made") {
		t.Error("the second command wrote in plan mode")
	}
}
