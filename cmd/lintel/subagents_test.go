//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	hubs "github.com/lintel/lintel/modules/server/app"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

// delegates has the parent wait while its one subagent takes the next replies.
var delegates = scripted.Reply{Calls: []scripted.Call{
	use("spawn_agent", map[string]any{"task_name": "mason", "message": "Build."}), use("wait_agent", nil),
}}

func (s *session) subagent() protocol.Subagent {
	s.t.Helper()
	return call(s, protocol.SubagentList, protocol.ThreadRef{ThreadID: s.thread.ID}).Data[0]
}

func (s *session) toldLast(want string) {
	s.t.Helper()
	requests := s.model.Requests()
	if told := strings.Join(requests[len(requests)-1].New, "\n"); !strings.Contains(told, want) {
		s.t.Errorf("the model was not told %q, but:\n%s", want, told)
	}
}

func TestASubagentAsksThroughItsParentAndCountsThere(t *testing.T) {
	costs := func(reply scripted.Reply, tokens int) scripted.Reply {
		reply.Usage = &protocol.Usage{InputTokens: tokens}
		return reply
	}
	s := newSession(t, protocol.ModeBuild, costs(delegates, 1), costs(runs("touch wall"), 10), costs(done, 100), costs(done, 1000))
	started := s.say("Delegate.")
	if question := s.answer(protocol.Accept, ""); question.Agent != "mason" || question.Command != "touch wall" {
		t.Errorf("the question is %+v", question)
	}
	turn, child := s.ends(protocol.TurnDone), s.subagent()
	parent := call(s, protocol.ThreadRead, protocol.ThreadReadParams{ThreadID: s.thread.ID}).Thread
	if got := fmt.Sprint(turn.Usage.InputTokens, parent.TokenUsage.Total.InputTokens, child.Usage.InputTokens, len(turn.Files)); got != "1111 1111 110 1" {
		t.Errorf("the turn's, the thread's and the subagent's tokens, and the turn's files: %s", got)
	}
	stored := call(s, protocol.ThreadRead, protocol.ThreadReadParams{ThreadID: child.ID, IncludeTurns: true}).Thread
	if stored.ParentThreadID != s.thread.ID || stored.Turns[0].TraceID != started.TraceID {
		t.Errorf("the subagent's thread is %+v", stored)
	}

	// Only its parent can open it, since only its parent knows its bounds.
	_, resumed := protocol.Call(t.Context(), s.client, protocol.ThreadResume, protocol.ThreadResumeParams{ThreadID: child.ID})
	_, forged := protocol.Call(t.Context(), s.client, protocol.ThreadStart, protocol.ThreadStartParams{Descent: protocol.Descent{ParentThreadID: s.thread.ID}})
	for _, err := range []error{resumed, forged} {
		if refusal, ok := errors.AsType[*protocol.Error](err); !ok || refusal.Code != protocol.CodeConflict {
			t.Errorf("a client that opens a subagent gets %v", err)
		}
	}
}

func TestASubagentsConnectionsBearItsName(t *testing.T) {
	site := httptest.NewServer(http.NotFoundHandler())
	defer site.Close()
	// The command asks the proxy for the site, as curl would.
	connects := runs(`exec 3<>/dev/tcp/127.0.0.1/${HTTP_PROXY##*:}; printf 'CONNECT ` + site.Listener.Addr().String() + ` HTTP/1.1\r\n\r\n' >&3; head -1 <&3`)
	connects.Calls = append(connects.Calls, use("web_fetch", map[string]any{"url": site.URL}))
	s := newSession(t, protocol.ModeAuto, delegates, connects, done, done)
	s.say("Delegate.")
	for range connects.Calls {
		if question := s.answer(protocol.Decline, ""); question.Agent != "mason" || question.Host == "" {
			t.Errorf("the question is %+v", question)
		}
	}
	s.ends(protocol.TurnDone)
}

func TestLoweringTheParentsModeLowersItsSubagents(t *testing.T) {
	writes, arrived, release := held(runs("touch wall"))
	s := newSession(t, protocol.ModeYolo, delegates, writes, done, done)
	s.say("Delegate.")
	<-arrived
	for id, mode := range map[string]protocol.Mode{s.thread.ID: protocol.ModePlan, next[protocol.SubagentChanged](s).Agent.ID: protocol.ModeYolo} {
		call(s, protocol.ThreadSetupSet, protocol.ThreadSetupSetParams{ThreadID: id, Setup: protocol.Setup{Mode: mode}})
	}
	release()
	if s.ends(protocol.TurnDone); s.exists("wall") {
		t.Error("the subagent wrote while its parent was in plan mode")
	}
}

func TestInterruptingTheParentInterruptsItsSubagents(t *testing.T) {
	thinks, arrived, _ := held(done)
	s := newSession(t, protocol.ModeAuto, delegates, thinks)
	turn := s.say("Delegate.")
	<-arrived
	id := next[protocol.SubagentChanged](s).Agent.ID
	call(s, protocol.TurnInterrupt, protocol.TurnInterruptParams{ThreadID: s.thread.ID, TurnID: turn.ID})
	s.ends(protocol.TurnInterrupted)
	if got := call(s, protocol.ThreadTurnsList, protocol.ThreadTurnsListParams{ThreadID: id}).Data[0].Status; got != protocol.TurnInterrupted {
		t.Errorf("the subagent's turn is %s", got)
	}
}

func TestTheUserCanSpeakWhileTheParentWaitsAndCanStopASubagent(t *testing.T) {
	thinks, arrived, _ := held(done)
	heard, answering, release := held(scripted.Reply{Text: "Still waiting."})
	s := newSession(t, protocol.ModeAuto, delegates, thinks, heard, done)
	s.say("Delegate.")
	<-arrived
	call(s, protocol.TurnSteer, protocol.TurnSteerParams{ThreadID: s.thread.ID, Input: words("How far?")})
	<-answering
	s.toldLast("How far?")
	release()
	call(s, protocol.SubagentClose, protocol.SubagentRef{ThreadID: s.thread.ID, Agent: "mason"})
	s.ends(protocol.TurnDone)
	if s.toldLast("mason has ended (interrupted)"); s.subagent().Status != protocol.SubagentClosed {
		t.Errorf("the subagent is %+v", s.subagent())
	}
}

func TestAnInterruptPausesAGoal(t *testing.T) {
	thinks, arrived, _ := held(done)
	completes := scripted.Reply{Calls: []scripted.Call{use("update_goal", map[string]any{"status": "complete"})}}
	s := newSession(t, protocol.ModeAuto, thinks, completes, done)
	ref := protocol.ThreadRef{ThreadID: s.thread.ID}
	call(s, protocol.GoalSet, protocol.GoalSetParams{ThreadID: s.thread.ID, Objective: "Finish."})
	<-arrived
	call(s, protocol.TurnInterrupt, protocol.TurnInterruptParams{ThreadID: s.thread.ID, TurnID: next[protocol.TurnStarted](s).Turn.ID})
	if s.ends(protocol.TurnInterrupted); call(s, protocol.GoalGet, ref).Goal.Status != protocol.GoalPaused {
		t.Error("the goal is not paused")
	}
	call(s, protocol.GoalSet, protocol.GoalSetParams{ThreadID: s.thread.ID, Status: protocol.GoalActive})
	if s.ends(protocol.TurnDone); call(s, protocol.GoalGet, ref).Goal.Status != protocol.GoalComplete {
		t.Error("the goal is not complete")
	}
	if !call(s, protocol.GoalClear, ref).Cleared || call(s, protocol.GoalGet, ref).Goal != nil {
		t.Error("the goal is not cleared")
	}
}

func TestAGoalKeepsTheLimitsOfTheTurnThatSetIt(t *testing.T) {
	creates := scripted.Reply{Calls: []scripted.Call{use("create_goal", map[string]any{"objective": "Build."})}}
	writes := runs("touch wall")
	writes.Calls = append(writes.Calls, use("update_goal", map[string]any{"status": "blocked"}))
	s := newSession(t, protocol.ModeYolo, creates, done, writes, done)
	call(s, protocol.TurnStart, protocol.TurnStartParams{ThreadID: s.thread.ID, Input: words("Plan."), Setup: protocol.Setup{Mode: protocol.ModePlan}})
	s.ends(protocol.TurnDone)
	if s.ends(protocol.TurnDone); s.exists("wall") {
		t.Error("the goal's turn left plan mode")
	}
	if budget := call(s, protocol.GoalGet, protocol.ThreadRef{ThreadID: s.thread.ID}).Goal.TokenBudget; budget != 0 {
		t.Errorf("a goal that the user watches has a budget of %d", budget)
	}
}

func TestAReviewIsATurnOfTheThreadOrOfANewOne(t *testing.T) {
	finds := scripted.Reply{Text: `{"summary":"Bad.","findings":[{"priority":1,"title":"Wrong","body":"","file":"a.txt","line":2,"source":""}]}`}
	s := newSharedSession(t, protocol.ModeYolo, finds, done, finds)
	s.write("a.txt", "right\nwrong\n")
	call(s, protocol.ThreadShell, protocol.ThreadShellParams{ThreadID: s.thread.ID, Command: "git init -q"})
	s.ends(protocol.TurnDone)
	for _, delivery := range []string{"inline", "detached"} {
		started := call(s, protocol.ReviewStart, protocol.ReviewStartParams{ThreadID: s.thread.ID, Delivery: delivery, Target: protocol.ReviewTarget{Type: protocol.ReviewUncommitted}})
		review, found := protocol.Review{}, false
		for !found {
			review, found = next[protocol.ItemCompleted](s).Item.Body.(protocol.Review)
		}
		if turn := s.ends(protocol.TurnDone); turn.ID != started.Turn.ID || review.Findings[0].Source != "wrong" || (started.ReviewThreadID == s.thread.ID) != (delivery == "inline") {
			t.Errorf("%s: %+v gave %+v", delivery, started, review)
		}
		if delivery == "inline" {
			s.say("Mend it.")
			s.ends(protocol.TurnDone)
			s.toldLast("a.txt:2: Wrong")
		}
	}
}

func TestAThreadInAWorktreeHasNoDetachedReview(t *testing.T) {
	s := newSharedSession(t, protocol.ModeAuto)
	call(s, protocol.ThreadShell, protocol.ThreadShellParams{ThreadID: s.thread.ID, Command: "git init -q && git -c user.name=t -c user.email=t@example.com commit -qm start --allow-empty"})
	s.ends(protocol.TurnDone)
	copied := call(s, protocol.ThreadStart, protocol.ThreadStartParams{Opening: protocol.Opening{Worktree: true}}).Thread
	_, err := protocol.Call(t.Context(), s.client, protocol.ReviewStart, protocol.ReviewStartParams{ThreadID: copied.ID, Delivery: "detached", Target: protocol.ReviewTarget{Type: protocol.ReviewUncommitted}})
	if refusal, ok := errors.AsType[*protocol.Error](err); !ok || !strings.Contains(refusal.Message, "reviewed inline") {
		t.Errorf("a review that would shed the origin's settings gives %v", err)
	}
}

// stuck stops a subagent only once a question has been answered, as when it waits for the gate behind a sibling.
type stuck struct {
	protocol.Client
	stopping, answered chan struct{}
}

func (c stuck) Submit(ctx context.Context, method string, params, result any) error {
	switch method {
	case protocol.ApprovalAnswer.Method:
		defer close(c.answered)
	case protocol.SubagentInterrupt.Method:
		close(c.stopping)
		select {
		case <-c.answered:
		case <-time.After(time.Minute):
			return errors.New("the stop kept the answer out")
		}
	}
	return c.Client.Submit(ctx, method, params, result)
}

func TestASubagentCanBeStoppedWhileItsSiblingsQuestionWaits(t *testing.T) {
	spawns := scripted.Reply{Calls: []scripted.Call{
		use("spawn_agent", map[string]any{"task_name": "mason", "message": "Build."}),
		use("spawn_agent", map[string]any{"task_name": "joiner", "message": "Build."}),
		use("wait_agent", map[string]any{"all": true}),
	}}
	stopping, answered, stopped := make(chan struct{}), make(chan struct{}), make(chan error)
	s := openSession(t, protocol.ModeBuild, []scripted.Reply{spawns, runs("touch wall"), runs("touch wall"), done, done}, func(opts *options, at site) (protocol.Client, func() error) {
		engine := opts.engine(at)
		hub := hubs.New(func() protocol.Client { return stuck{engine.Connect(), stopping, answered} }, "here", func() protocol.Setup { return protocol.Setup{} })
		return hub.Connect(protocol.InitializeParams{Lintel: &protocol.Dialect{}}), func() error { return errors.Join(engine.Close(), hub.Close()) }
	})
	s.say("Delegate.")
	first, second := next[protocol.ApprovalRequested](s), next[protocol.ApprovalRequested](s)
	go func() {
		_, err := protocol.Call(t.Context(), s.client, protocol.SubagentInterrupt, protocol.SubagentRef{ThreadID: s.thread.ID, Agent: second.Agent})
		stopped <- err
	}()
	<-stopping
	call(s, protocol.ApprovalAnswer, protocol.ApprovalAnswerParams{ThreadID: s.thread.ID, ApprovalID: first.ID, Answer: protocol.Answer{Decision: protocol.Accept}})
	must(t, <-stopped)
	s.ends(protocol.TurnDone)
	s.toldLast(first.Agent + " has ended (completed)")
	s.toldLast(second.Agent + " has ended (interrupted)")
}
