//go:build linux

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

func TestOnlyAnApprovedPlanEndsPlanMode(t *testing.T) {
	propose := scripted.Reply{Calls: []scripted.Call{use("propose_plan", map[string]any{"plan": "Add a file."})}}
	s := newSession(t, protocol.ModePlan, propose, patchesWith("*** Add File: early\n+x"), propose, patchesWith("*** Add File: late\n+x"), done)
	s.say("Plan it.")
	if question := s.answer(protocol.Decline, "too vague"); question.Text != "Add a file." {
		t.Errorf("the question is %+v", question)
	}
	s.answer(protocol.Accept, "")
	if mode := next[protocol.ThreadChanged](s).Thread.Mode; mode != protocol.ModeAuto {
		t.Errorf("the mode is %s", mode)
	}
	s.ends(protocol.TurnDone)
	if told := s.model.Requests()[1].New[0]; !strings.Contains(told, "too vague") || s.exists("early") || !s.exists("late") {
		t.Errorf("told %q; early %v, late %v", told, s.exists("early"), s.exists("late"))
	}
}

func TestAPlanIsCarriedOutInTheModeThatTheUserChooses(t *testing.T) {
	propose := scripted.Reply{Calls: []scripted.Call{use("propose_plan", map[string]any{"plan": "Add a file."})}}
	s := newSession(t, protocol.ModePlan, propose, patchesWith("*** Add File: new\n+x"), done)
	s.say("Plan it.")
	question := next[protocol.ApprovalRequested](s)
	if got := fmt.Sprint(question.Modes); got != "[auto edit build]" {
		t.Errorf("the modes are %s", got)
	}
	answer := protocol.Answer{Decision: protocol.Accept, Mode: protocol.ModeBuild}
	call(s, protocol.ApprovalAnswer, protocol.ApprovalAnswerParams{ThreadID: s.thread.ID, ApprovalID: question.ID, Answer: answer})
	if mode := next[protocol.ThreadChanged](s).Thread.Mode; mode != protocol.ModeBuild {
		t.Fatalf("the mode is %s", mode)
	}
	s.answer(protocol.Accept, "")
	s.ends(protocol.TurnDone)
}

func TestANoIsWordedForTheUser(t *testing.T) {
	s := newSession(t, protocol.ModeBuild, runs("touch a", "touch b"), done)
	s.say("Make them.")
	s.answer(protocol.Decline, "use make")
	for _, want := range []string{"You declined: use make", "Skipped, since you declined an earlier call"} {
		if shown := next[protocol.ItemCompleted](s).Item.Body.(protocol.CommandExecution); shown.Reason != want {
			t.Errorf("shown %q, want %q", shown.Reason, want)
		}
	}
	s.ends(protocol.TurnDone)
}

func TestTheModelAsksTheUser(t *testing.T) {
	questions := []any{map[string]any{"id": "db", "question": "Which database?", "options": nil}}
	s := newSession(t, protocol.ModeAuto, scripted.Reply{Calls: []scripted.Call{use("request_user_input", map[string]any{"questions": questions})}}, done)
	s.say("Ask.")
	question := next[protocol.ApprovalRequested](s)
	answer := protocol.Answer{Decision: protocol.Accept, Answers: map[string]string{question.Questions[0].ID: "SQLite"}}
	call(s, protocol.ApprovalAnswer, protocol.ApprovalAnswerParams{ThreadID: s.thread.ID, ApprovalID: question.ID, Answer: answer})
	if shown := next[protocol.ItemCompleted](s).Item.Body.(protocol.ToolUse); len(shown.Answers) != 1 || shown.Answers[0] != "SQLite" {
		t.Errorf("shown %+v", shown)
	}
	s.ends(protocol.TurnDone)
	if told := s.model.Requests()[1].New[0]; told != "Which database? SQLite" {
		t.Errorf("told %q", told)
	}
}

func TestAYesThatLastsSparesTheNextQuestion(t *testing.T) {
	for _, decision := range []protocol.Decision{protocol.AcceptForSession, protocol.AcceptAlways} {
		s := newSession(t, protocol.ModeBuild, runs("mkdir -p made", "mkdir -p made"), done)
		s.say("Make it.")
		if question := s.answer(decision, ""); !question.ForSession || len(question.Rules) == 0 {
			t.Errorf("the question is %+v", question)
		}
		if ran := next[protocol.ItemCompleted](s).Item.Body.(protocol.CommandExecution); (len(ran.Saved) > 0) != (decision == protocol.AcceptAlways) {
			t.Errorf("after %s: saved %q", decision, ran.Saved)
		}
		if judged := next[protocol.Judged](s); judged.Verdict != "allow" {
			t.Fatalf("after %s: %+v", decision, judged)
		}
		s.ends(protocol.TurnDone)
	}
}

func TestAConnectionIsPutToTheUser(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "the page") }))
	defer site.Close()
	fetch := scripted.Reply{Calls: []scripted.Call{use("web_fetch", map[string]any{"url": site.URL})}}
	s := newSession(t, protocol.ModeAuto, fetch, fetch, done)
	s.say("Fetch it.")
	if question := s.answer(protocol.Decline, "not yet"); question.Host != site.Listener.Addr().String() {
		t.Errorf("the question is %+v", question)
	}
	s.answer(protocol.Accept, "")
	s.ends(protocol.TurnDone)
	if requests := s.model.Requests(); !strings.Contains(requests[1].New[0], "not yet") || !strings.HasSuffix(requests[2].New[0], "the page") {
		t.Errorf("told %q, then %q", requests[1].New, requests[2].New)
	}
}

func TestADenialSuggestsAskingOnlyWhereThatCanWork(t *testing.T) {
	for _, mode := range []protocol.Mode{protocol.ModeAuto, protocol.ModePlan} {
		s := newSession(t, mode, runs("echo read-only file system; false"), done)
		s.say("Go.")
		s.ends(protocol.TurnDone)
		s.toldIn(1, "[sandbox]")
		if told := s.model.Requests()[1].New[0]; strings.Contains(told, "require_escalated") != (mode == protocol.ModeAuto) {
			t.Errorf("in %s mode the model is told %q", mode, told)
		}
	}
}
