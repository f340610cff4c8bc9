//go:build linux

package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	sandboxes "github.com/lintel/lintel/modules/sandbox/adapters"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	scripts "github.com/lintel/lintel/modules/script/adapters"
	script "github.com/lintel/lintel/modules/script/contract"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

func usesTool(tool string, arguments map[string]any) scripted.Reply {
	return scripted.Reply{Calls: []scripted.Call{use(tool, arguments)}}
}

func cell(source string) scripted.Reply { return usesTool("exec", map[string]any{"input": source}) }

func (s *session) toldIn(request int, want string) {
	s.t.Helper()
	if told := strings.Join(s.model.Requests()[request].New, "\n"); !strings.Contains(told, want) {
		s.t.Errorf("request %d told %q, want %q", request, told, want)
	}
}

func TestEachCallOfAScriptIsPutToTheUser(t *testing.T) {
	s := newSession(t, protocol.ModeBuild, cell(`for (const name of ["yes", "no"]) await tools.exec_command("mkdir " + name).catch(text)`), done)
	s.say("Make them.")
	if question := s.answer(protocol.Accept, ""); question.Command != "mkdir yes" || question.ItemID == "" {
		t.Errorf("the question is %+v", question)
	}
	s.answer(protocol.Decline, "not that one")
	s.ends(protocol.TurnDone)
	s.toldIn(1, "not that one")
	if !s.exists("yes") || s.exists("no") {
		t.Errorf("yes %v, no %v", s.exists("yes"), s.exists("no"))
	}
}

func TestACellWorksWhileTheModelThinks(t *testing.T) {
	thinking, thought := make(chan struct{}), make(chan struct{})
	wait := usesTool("wait", map[string]any{"cell_id": "1"})
	wait.Arrived, wait.Gate = thinking, thought
	s := newSession(t, protocol.ModeBuild, cell(`await yield_control(); await tools.exec_command("mkdir first"); await tools.write_file({path: "second", content: ""})`), wait, done)
	s.say("Make them.")
	question := next[protocol.ApprovalRequested](s)
	<-thinking
	call(s, protocol.ThreadSetupSet, protocol.ThreadSetupSetParams{ThreadID: s.thread.ID, Setup: protocol.Setup{Mode: protocol.ModePlan}})
	call(s, protocol.ApprovalAnswer, protocol.ApprovalAnswerParams{ThreadID: s.thread.ID, ApprovalID: question.ID, Answer: protocol.Answer{Decision: protocol.Accept}})
	for !s.exists("first") {
		next[protocol.ItemCompleted](s)
	}
	close(thought)
	s.ends(protocol.TurnDone)
	s.toldIn(2, "plan mode")
	if s.exists("second") {
		t.Error("the cell wrote after the change to plan mode")
	}
}

func TestTheUsersWordsEndTheWaitForACell(t *testing.T) {
	s := newSession(t, protocol.ModeAuto, cell("// @exec: {\"yield_time_ms\": 600000}\nawait tools.exec_command('echo started; sleep 600')"), done)
	s.say("Go.")
	next[protocol.OutputDelta](s)
	call(s, protocol.TurnSteer, protocol.TurnSteerParams{ThreadID: s.thread.ID, Input: words("Leave it.")})
	s.ends(protocol.TurnDone)
	s.toldIn(1, "Script running with cell ID 1")
	s.toldIn(1, "Leave it.")
}

func TestAnInterruptEndsACell(t *testing.T) {
	s := newSession(t, protocol.ModeAuto, cell(`await tools.exec_command("echo started; sleep 600").catch(text); await tools.exec_command("touch after")`))
	turn := s.say("Go.")
	next[protocol.OutputDelta](s)
	call(s, protocol.TurnInterrupt, protocol.TurnInterruptParams{ThreadID: s.thread.ID, TurnID: turn.ID})
	s.ends(protocol.TurnInterrupted)
	if jobs := call(s, protocol.JobList, protocol.ThreadRef{ThreadID: s.thread.ID}).Data; s.exists("after") || len(jobs) > 0 {
		t.Errorf("after %v, jobs %v", s.exists("after"), jobs)
	}
}

func TestTheModelKeepsAWorkflowAndAClientStopsIt(t *testing.T) {
	const source = "// Waits\n// ```\nphase('Waiting');\nawait sleep(args.ms);\nreturn 'woke';\n"
	s := newSession(t, protocol.ModeAuto,
		usesTool("run_workflow", map[string]any{"script": "await run('touch declined')"}),
		usesTool("save_workflow", map[string]any{"name": "nap", "script": source}),
		usesTool("run_workflow", map[string]any{"name": "nap", "args": map[string]any{"ms": 0}}),
		usesTool("list_workflows", nil), done)
	s.say("Keep one.")
	s.answer(protocol.Decline, "no thanks")
	if question := s.answer(protocol.Accept, ""); question.Text != "````js\n"+source+"````" {
		t.Errorf("the question is %+v", question)
	}
	s.ends(protocol.TurnDone)
	s.toldIn(1, "not approved: no thanks")
	s.toldIn(3, `Result: "woke"`)
	s.toldIn(4, "completed  nap  steps: 1")
	if saved := call(s, protocol.WorkflowList, protocol.Place{}).Data; len(saved) != 1 || saved[0].Description != "Waits" || s.exists("declined") {
		t.Errorf("saved %+v; declined %v", saved, s.exists("declined"))
	}

	call(s, protocol.WorkflowStart, protocol.WorkflowStartParams{ThreadID: s.thread.ID, Name: "nap", Args: protocol.JSON(`{"ms": 600000}`)})
	for next[protocol.WorkflowChanged](s).Run.Phase != "Waiting" {
	}
	runs := call(s, protocol.WorkflowRunList, protocol.Place{}).Data
	if len(runs) != 2 || runs[0].Status != protocol.WorkflowRunning || runs[0].ThreadID != s.thread.ID {
		t.Fatalf("the runs are %+v", runs)
	}
	if run := call(s, protocol.WorkflowStop, protocol.WorkflowRunRef{RunID: runs[0].ID}); run.Status != protocol.WorkflowStopped {
		t.Errorf("the run is %+v", run)
	}
	s.ends(protocol.TurnFailed)
}

// unsealing is a machine that cannot confine.
type unsealing struct{ sandbox.Box }

func (u unsealing) Start(ctx context.Context, cmd sandbox.Command) (sandbox.Process, error) {
	if cmd.Sealed {
		return nil, errors.New("no sandbox here")
	}
	return u.Box.Start(ctx, cmd)
}

func TestAScriptHasLimitsAndNoAccess(t *testing.T) {
	box := sandboxes.Open(sandbox.Scope{Workspace: t.TempDir(), Home: t.TempDir()})
	t.Cleanup(func() { must(t, box.Close()) })
	// The interpreter's library would read this file as a source map, and fail on it.
	notAMap := filepath.Join(t.TempDir(), "text")
	must(t, os.WriteFile(notAMap, []byte("text"), 0o600))
	for machine, box := range map[string]sandbox.Box{"sealed": box, "unsealed": unsealing{box}} {
		for _, c := range []struct {
			source, want string
			busy         time.Duration
		}{
			{"for (;;) try { for (;;); } catch {}", "limit of 50ms of computing", 50 * time.Millisecond},
			{"const all = []; for (;;) all.push(new Uint8Array(1 << 20).fill(1))", "limit of 128 MiB of memory", time.Minute},
			{"(function again() { again() })()", "nested more than", time.Minute},
			{"return [typeof require, typeof process, typeof fetch].join()", "undefined,undefined,undefined", time.Minute},
			{"return eval('42\\n//# sourceMappingURL=" + notAMap + "')\n//# sourceMappingURL=" + notAMap, "42", time.Minute},
		} {
			interpreter := scripts.Interpreter{Box: box, MaxMemory: 128 << 20, MaxBusy: c.busy}
			value, err := interpreter.Run(t.Context(), script.Program{Kind: script.Cell, Source: c.source}, nil)
			got := strings.Trim(string(value), `"`)
			if err != nil {
				got = err.Error()
			}
			if !strings.Contains(got, c.want) || c.want == "42" && err != nil {
				t.Errorf("%s: %s gave %q, want %q", machine, c.source, got, c.want)
			}
		}
	}
}
