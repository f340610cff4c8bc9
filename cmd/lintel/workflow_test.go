//go:build linux

package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

// manualScript gives the example in docs/workflows.md that has this description.
func manualScript(t *testing.T, description string) string {
	page, err := os.ReadFile("../../docs/workflows.md")
	must(t, err)
	_, rest, _ := strings.Cut(string(page), "\n// "+description)
	source, _, _ := strings.Cut(rest, "\n```")
	return source
}

func (s *session) runsWorkflow(source, args, want string) {
	s.t.Helper()
	call(s, protocol.WorkflowStart, protocol.WorkflowStartParams{ThreadID: s.thread.ID, Script: source, Args: protocol.JSON(args)})
	s.answer(protocol.Accept, "")
	s.ends(protocol.TurnDone)
	if got := call(s, protocol.WorkflowRunList, protocol.Place{}).Data[0].Result; string(got) != want {
		s.t.Errorf("the result is %s, want %s", got, want)
	}
}

func TestTheManualsWorkflowRepeatsUntilTheTestsPass(t *testing.T) {
	s := newSession(t, protocol.ModeAuto, done, patchesWith("*** Add File: mended\n+x"), done)
	s.runsWorkflow(manualScript(t, "Repeat until the tests pass"), `{"command": "cat mended"}`, `"The tests pass in round 3."`)
	s.toldIn(0, "No such file")
	call(s, protocol.ThreadUndo, protocol.UndoParams{ThreadID: s.thread.ID, Files: true})
	if s.exists("mended") {
		t.Error("undo left the agent's file")
	}
}

func TestTheManualsWorkflowReviewsSideBySide(t *testing.T) {
	// Neither is answered before both have asked.
	both := make(chan struct{})
	const faults = `{"faults": ["a leak"]}`
	s := newSession(t, protocol.ModeAuto, scripted.Reply{Text: faults, Gate: both}, scripted.Reply{Text: faults, Arrived: both})
	s.runsWorkflow(manualScript(t, "Review several folders at once"), `{"folders": ["a", "b"]}`, `["a: a leak","b: a leak"]`)
}

func TestAWorkflowMergesItsAgentsWorktree(t *testing.T) {
	s := newSession(t, protocol.ModeAuto, patchesWith("*** Add File: made\n+there"), done)
	git := exec.Command("sh", "-c", "git init -q && git -c user.name=t -c user.email=t@example.com commit -qm start --allow-empty")
	git.Dir = s.dir
	must(t, git.Run())
	s.runsWorkflow(`await agent("maker", "Make it.", {worktree: true}); return tools.read_file("made")`, `{}`, `"there\n"`)
}

func TestAStepThatTheUserCancelsIsNoFailureToCatch(t *testing.T) {
	s := newSession(t, protocol.ModeBuild)
	call(s, protocol.WorkflowStart, protocol.WorkflowStartParams{ThreadID: s.thread.ID, Script: `return run("mkdir made").then(() => "ran", () => "caught")`})
	s.answer(protocol.Accept, "")
	s.answer(protocol.Cancel, "")
	s.ends(protocol.TurnInterrupted)
	run := call(s, protocol.WorkflowRunList, protocol.Place{}).Data[0]
	if run.Status != protocol.WorkflowStopped || run.Steps != 0 {
		t.Fatalf("the run is %+v", run)
	}
	call(s, protocol.WorkflowStart, protocol.WorkflowStartParams{ThreadID: s.thread.ID, RunID: run.ID})
	if question := s.answer(protocol.Accept, ""); question.Command != "mkdir made" {
		t.Errorf("the question is %+v", question)
	}
	if s.ends(protocol.TurnDone); !s.exists("made") {
		t.Error("the step did not run")
	}
}
