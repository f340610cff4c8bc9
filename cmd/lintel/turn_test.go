//go:build linux

package main

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

func TestATurnWalksThroughItsPhases(t *testing.T) {
	s := newSession(t, protocol.ModeBuild, runs("touch made"), done)
	s.say("Make it.")
	if question := s.answer(protocol.Accept, ""); question.Command != "touch made" {
		t.Errorf("asked about %q", question.Command)
	}
	s.ends(protocol.TurnDone)

	var phases []protocol.Phase
	for _, body := range s.seen {
		if changed, ok := body.(protocol.PhaseChanged); ok {
			phases = append(phases, changed.Phase)
		}
	}
	want := "[processingInput awaitingModel streaming schedulingTools awaitingPermission schedulingTools executingTools " +
		"aggregatingResults processingInput awaitingModel streaming completing idle]"
	if got := fmt.Sprint(phases); got != want || !s.exists("made") {
		t.Errorf("made: %v, phases:\n%s\nwant:\n%s", s.exists("made"), got, want)
	}
}

func TestANoReachesTheModelAndTheTurnGoesOn(t *testing.T) {
	s := newSession(t, protocol.ModeBuild, runs("touch made"), done)
	s.say("Make it.")
	s.answer(protocol.Decline, "use make")
	s.ends(protocol.TurnDone)
	if told := s.model.Requests()[1].New[0]; !strings.Contains(told, "use make") || s.exists("made") {
		t.Errorf("made: %v, told: %s", s.exists("made"), told)
	}
}

func TestAnInterruptLeavesEveryCallOneResult(t *testing.T) {
	s := newSession(t, protocol.ModeAuto, runs("echo started; sleep 300", "touch made"), done)
	turn := s.say("Wait.")
	next[protocol.OutputDelta](s)
	_, err := protocol.Call(t.Context(), s.client, protocol.TurnStart, protocol.TurnStartParams{ThreadID: s.thread.ID, Input: words("More.")})
	if refusal, ok := errors.AsType[*protocol.Error](err); !ok || refusal.Code != protocol.CodeConflict {
		t.Errorf("a second turn at once gave %v", err)
	}
	call(s, protocol.TurnInterrupt, protocol.TurnInterruptParams{ThreadID: s.thread.ID, TurnID: turn.ID})
	s.ends(protocol.TurnInterrupted)

	s.say("Go on.")
	s.ends(protocol.TurnDone)
	told := s.model.Requests()[1].New
	if !strings.Contains(told[0], "interrupted") || !strings.Contains(told[1], "not run") || s.exists("made") {
		t.Errorf("made: %v, told: %q", s.exists("made"), told)
	}
}

func TestCancellingAQuestionEndsTheTurn(t *testing.T) {
	s := newSession(t, protocol.ModeBuild, runs("touch made"))
	s.say("Make it.")
	s.answer(protocol.Cancel, "")
	s.ends(protocol.TurnInterrupted)
	if s.exists("made") {
		t.Error("the command ran")
	}
}

func TestARetriedReplyStaysOutOfTheHistory(t *testing.T) {
	s := newSession(t, protocol.ModeAuto, scripted.Reply{Text: "A first attempt that breaks off.", Break: scripted.Drop}, done, done)
	s.say("Hi.")
	next[protocol.Retrying](s)
	if broken := s.seen[len(s.seen)-3].(protocol.ItemCompleted).Item.Body.(protocol.AgentMessage); !broken.Abandoned {
		t.Errorf("%+v is not marked", broken)
	}
	s.ends(protocol.TurnDone)
	s.say("Again.")
	s.ends(protocol.TurnDone)
	if body := string(s.model.Requests()[2].Body); strings.Contains(body, "A first") {
		t.Error(body)
	}
}

func TestAPersonCanChangeThePolicy(t *testing.T) {
	s := newSession(t, protocol.ModeYolo,
		patchesWith("*** Update File: architecture-policy.yaml\n-global: {maxFileLines: 1}\n+global: {maxFileLines: 2}"),
		patchesWith("*** Add File: a/two.go\n+// Two lines.\n+package a"),
		runs("sed -i s/2/3/ architecture-policy.yaml"), done)
	s.write("go.mod", "module example.com/m\n")
	s.write("a/a.go", "package a\n")
	s.write("architecture-policy.yaml", "version: 1\nmodules: [{id: a, roots: [a], managed: true}]\nglobal: {maxFileLines: 1}\n")
	s.say("Raise the cap.")
	for _, want := range []string{"+global: {maxFileLines: 2}", "+global: {maxFileLines: 3}"} {
		if diff := s.answer(protocol.Accept, "").Changes[0].Diff; !strings.Contains(diff, want) {
			t.Errorf("shown:\n%s\nwant %s", diff, want)
		}
	}
	if turn := s.ends(protocol.TurnDone); turn.Architecture != nil || !s.exists("a/two.go") {
		t.Errorf("landed: %v, objections: %+v", s.exists("a/two.go"), turn.Architecture)
	}
}
