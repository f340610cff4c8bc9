package app_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tools/app"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

func TestOrderOfTheGates(t *testing.T) {
	const ran = "changing run changed"
	for _, c := range []struct {
		cmd    string
		answer protocol.Decision
		ruling tools.Ruling
		user   bool
		want   string
	}{
		{cmd: "", want: "run"},
		{cmd: "read", want: "permission:allow run"},
		{cmd: "write", want: "permission:allow gate " + ran},
		{cmd: "deny", want: "permission:deny"},
		{cmd: "deny", user: true, want: "gate " + ran},
		{cmd: "ask", answer: protocol.Accept, want: "permission:ask gate question user:allow " + ran},
		{cmd: "ask", answer: protocol.Decline, want: "permission:ask gate question user:deny"},
		{cmd: "ask", ruling: tools.Ruling{Violations: []protocol.Violation{{}}}, want: "permission:ask gate architecture:deny"},
		{cmd: "write", ruling: tools.Ruling{AlwaysAsk: "policy"}, answer: protocol.AcceptForSession, want: "permission:allow gate architecture:ask question user:allow " + ran},
	} {
		var s *stage
		s = newStage(t, app.Parts{Tools: []tools.Tool{define("do", tools.Traits{}, func(_ context.Context, _ input, grant tools.Grant) (tools.Result, error) {
			s.step("run")
			return tools.Result{Failed: c.user != (grant.Sandbox == protocol.SandboxFullAccess)}, nil
		})}})
		s.answer, s.ruling, s.turn.User = c.answer, c.ruling, c.user
		result := s.run(t.Context(), fmt.Sprintf(`do {"cmd":%q}`, c.cmd))[0]
		if got := strings.Join(s.steps, " "); got != c.want || result.Failed == strings.Contains(got, "run") || s.remembered {
			t.Errorf("%+v: %s, %+v, remembered %v", c, got, result, s.remembered)
		}
	}
}

func waits(ctx context.Context, in input, _ tools.Grant) (tools.Result, error) {
	select {
	case <-time.After(time.Duration(in.Ms) * time.Millisecond):
		return tools.Result{Text: "finished"}, nil
	case <-ctx.Done():
		return tools.Result{}, ctx.Err()
	}
}

func TestScheduling(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStage(t, app.Parts{Tools: []tools.Tool{
			define("sh", tools.Traits{Parallel: true}, waits), define("solo", tools.Traits{ReadOnly: true}, waits),
			define("drop", tools.Traits{Parallel: true, Destructive: true, Scope: tools.Network}, waits),
		}})
		const read, write = `sh {"cmd":"read","ms":10}`, `sh {"cmd":"write","ms":10}`
		for _, c := range []struct {
			calls []string
			ms    time.Duration
		}{
			{[]string{`sh {"cmd":"read","ms":30}`, read, read}, 30},
			{slices.Repeat([]string{read}, 10), 10},
			{slices.Repeat([]string{read}, 11), 20},
			{[]string{read, read, write, write, read, read}, 40},
			{[]string{`solo {"ms":10}`, `solo {"ms":10}`, `drop {"ms":10}`, `drop {"ms":10}`}, 40},
		} {
			began := time.Now()
			for i, result := range s.run(t.Context(), c.calls...) {
				if result.CallID != c.calls[i] || result.Failed {
					t.Errorf("result %d is %+v", i, result)
				}
			}
			if took := time.Since(began); took != c.ms*time.Millisecond {
				t.Errorf("%q took %v", c.calls, took)
			}
		}
	})
}

func TestInterruptAndTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		defer close(release)
		s := newStage(t, app.Parts{Tools: []tools.Tool{
			define("sh", tools.Traits{Parallel: true, Timeout: time.Minute}, waits),
			define("deaf", tools.Traits{Timeout: time.Second}, func(context.Context, input, tools.Grant) (tools.Result, error) {
				<-release
				return tools.Result{}, nil
			}),
		}})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		began := time.Now()
		results := s.run(ctx, `sh {"ms":1099}`, `sh {"ms":1101}`, `sh {"cmd":"write"}`, `sh {}`)
		if took := time.Since(began); took != 1100*time.Millisecond {
			t.Errorf("it took %v", took)
		}
		for i, want := range []string{"finished", "stopped part-way", "ot run", "ot run"} {
			has(t, results[i].Text, want)
		}
		results = s.run(t.Context(), `sh {"ms":999999}`, "deaf")
		has(t, results[0].Text, "time limit of 1m")
		has(t, results[1].Text, "may have had its effect")
	})
}

func TestOneQuestionAtATime(t *testing.T) {
	for answer, want := range map[protocol.Decision]time.Duration{protocol.Accept: 3, protocol.AcceptForSession: 1} {
		synctest.Test(t, func(t *testing.T) {
			s := newStage(t, app.Parts{Tools: []tools.Tool{define("far", tools.Traits{Parallel: true, Scope: tools.Network}, says("ok"))}})
			s.turn.Ask = func(context.Context, protocol.Approval) protocol.Answer {
				<-time.After(time.Second)
				return protocol.Answer{Decision: answer}
			}
			began := time.Now()
			s.run(t.Context(), slices.Repeat([]string{`far {"cmd":"ask"}`}, 3)...)
			if took := time.Since(began); took != want*time.Second {
				t.Errorf("with %s the questions took %v", answer, took)
			}
		})
	}
}

func TestAVetoHoldsTheStepsLaterChanges(t *testing.T) {
	for _, c := range []struct {
		answer protocol.Answer
		later  string
	}{
		{protocol.Answer{Decision: protocol.Decline, Reason: "use make"}, "the user declined an earlier call"},
		{protocol.Answer{Decision: protocol.Decline}, "ran"},
		{protocol.Nobody, "ran"},
	} {
		s := newStage(t, app.Parts{Tools: []tools.Tool{define("sh", tools.Traits{}, says("ran"))}})
		s.turn.Ask = func(context.Context, protocol.Approval) protocol.Answer { return c.answer }
		results := s.run(t.Context(), `sh {"cmd":"ask"}`, `sh {"cmd":"write"}`, `sh {"cmd":"read"}`)
		has(t, results[1].Text, c.later)
		has(t, results[2].Text, "ran")
		has(t, s.run(t.Context(), `sh {"cmd":"write"}`)[0].Text, "ran")
	}
}

func TestPermit(t *testing.T) {
	s := newStage(t, app.Parts{})
	permit := app.Permit(s, s.turn, func() protocol.Setup { return protocol.Setup{} })
	s.answer = protocol.Decline
	if permit(t.Context(), "denied.test", 443) == nil || permit(t.Context(), "new.test", 443) == nil {
		t.Error("a refused host was permitted")
	}
	s.answer, s.steps = protocol.AcceptForSession, nil
	var connections sync.WaitGroup
	for range 5 {
		connections.Go(func() {
			if err := permit(t.Context(), "new.test", 443); err != nil {
				t.Error(err)
			}
		})
	}
	connections.Wait()
	if asked := strings.Count(strings.Join(s.steps, " "), "question"); asked != 1 {
		t.Errorf("%d questions for one host", asked)
	}
}

func TestResults(t *testing.T) {
	s := newStage(t, app.Parts{Tools: []tools.Tool{
		define("crash", tools.Traits{}, func(context.Context, input, tools.Grant) (tools.Result, error) { panic(`s3"cret`) }),
		define("long", tools.Traits{MaxOutput: 500}, says(strings.Repeat(`s3"cret `, 500))),
		define("edit", tools.Traits{}, says("edited")),
	}})
	results := s.run(t.Context(), `crash {"cmd":"s3\u0022cret"}`, "long null", `edit {"ms":"x"}`, `edit {"writes":["/work/a/x"]}`)
	for i, want := range []string{"crashed: [gone]", "left out; saved", "schema", "edited"} {
		has(t, results[i].Text, want)
	}
	if all, _ := json.Marshal([]any{results[0].Text, results[1].Text, s.events}); strings.Contains(string(all), "cret") || len(results[1].Text) > 500 {
		t.Errorf("a secret or too much got out: %s", all)
	}
}

func TestNestedCalls(t *testing.T) {
	var s *stage
	s = newStage(t, app.Parts{Tools: []tools.Tool{
		define("inner", tools.Traits{Exposure: tools.CodeOnly}, func(context.Context, input, tools.Grant) (tools.Result, error) {
			return tools.Result{Value: []byte(`{"output":"s3\"cret","n":1}`)}, nil
		}),
		define("script", tools.Traits{}, func(ctx context.Context, in input, grant tools.Grant) (tools.Result, error) {
			result := grant.Call(ctx, s.turn, protocol.ToolCall{Name: "inner", Arguments: fmt.Sprintf(`{"cmd":%q}`, in.Writes[0])})
			return tools.Result{Text: result.Text + string(result.Value)}, nil
		}),
	}})
	results := s.run(t.Context(), `script {"writes":["write"]}`, `script {"writes":["deny"]}`, "inner")
	for i, want := range []string{`{"output":"[gone]","n":1}`, "a rule forbids it", "only from a script"} {
		has(t, results[i].Text, want)
	}
}
