//go:build linux

package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

func TestAGoalGoesBackWithTheConversation(t *testing.T) {
	completes := scripted.Reply{Calls: []scripted.Call{use("update_goal", map[string]any{"status": "complete"})}}
	s := newSession(t, protocol.ModeAuto, done, runs("touch wall"), done, completes, done, done)
	ref := protocol.ThreadRef{ThreadID: s.thread.ID}
	s.turns("Apples.")
	call(s, protocol.GoalSet, protocol.GoalSetParams{ThreadID: s.thread.ID, Objective: "Build."})
	first, second := s.ends(protocol.TurnDone), s.ends(protocol.TurnDone)
	later := s.turns("Pears.")[0]
	spent := call(s, protocol.GoalGet, ref).Goal.TokensUsed

	turns := call(s, protocol.ThreadTurnsList, protocol.ThreadTurnsListParams{ThreadID: s.thread.ID}).Data
	if turns[0].Objective != "" || turns[1].Objective != "Build." || turns[2].Objective != "Build." || len(turns[2].Files) != 1 {
		t.Errorf("the turns are %+v", turns)
	}
	check := func(step string, want protocol.GoalStatus) {
		t.Helper()
		stored := call(s, protocol.ThreadRead, protocol.ThreadReadParams{ThreadID: s.thread.ID}).Thread.Goal
		for _, goal := range []*protocol.Goal{call(s, protocol.GoalGet, ref).Goal, stored} {
			if (goal == nil) != (want == "") || goal != nil && (goal.Status != want || goal.TokensUsed != spent) {
				t.Errorf("after %s, the goal is %+v, not %q", step, goal, want)
			}
		}
	}
	for turn, want := range map[string]protocol.GoalStatus{turns[3].ID: "", first.ID: "", second.ID: protocol.GoalPaused, later: protocol.GoalComplete} {
		call(s, protocol.ThreadUndo, protocol.UndoParams{ThreadID: s.thread.ID, BeforeTurnID: turn, Files: true, Conversation: true})
		check("a rewind", want)
		call(s, protocol.ThreadUndo, protocol.UndoParams{ThreadID: s.thread.ID, Redo: true})
		check("a redo", protocol.GoalComplete)
	}
	call(s, protocol.ThreadUndo, protocol.UndoParams{ThreadID: s.thread.ID, BeforeTurnID: first.ID, Files: true})
	check("an undo of files", protocol.GoalComplete)
}

func TestARewindMeasuresTheContextAfresh(t *testing.T) {
	s := newSession(t, protocol.ModeAuto, done, scripted.Reply{Text: "Done.", Usage: &protocol.Usage{InputTokens: 50_000}})
	ref := protocol.ThreadRef{ThreadID: s.thread.ID}
	s.turns("Apples.", "Pears.")
	call(s, protocol.ThreadUndo, protocol.UndoParams{ThreadID: s.thread.ID, Conversation: true})
	size := call(s, protocol.ThreadContext, ref).TokenUsage.ContextTokens
	call(s, protocol.ThreadLeave, ref)
	resumed := call(s, protocol.ThreadResume, protocol.ThreadResumeParams{ThreadID: s.thread.ID}).Thread.TokenUsage.ContextTokens
	if size == 0 || size >= 50_000 || resumed != size {
		t.Errorf("the context has %d tokens, and %d when resumed", size, resumed)
	}
}

func TestAnUndoAndItsRedoAreNotTold(t *testing.T) {
	s := newSession(t, protocol.ModeAuto, patchesWith("*** Update File: old\n*** Move to: new\n@@\n-a\n+b"), done, done)
	s.write("old", "a\n")
	s.turns("Apples.")
	call(s, protocol.ThreadUndo, protocol.UndoParams{ThreadID: s.thread.ID, Files: true})
	call(s, protocol.ThreadUndo, protocol.UndoParams{ThreadID: s.thread.ID, Redo: true})
	if s.turns("Pears."); !s.exists("new") || s.saw(2, "your changes") {
		t.Error(s.model.Requests()[2].New)
	}
}

func TestUndoFollowsTurnsIntoOtherFolders(t *testing.T) {
	s := newSession(t, protocol.ModeAuto, runs("touch outer"), done, runs("touch inner"), done)
	s.write("sub/README", "")
	first := s.turns("Here.")[0]
	call(s, protocol.TurnStart, protocol.TurnStartParams{ThreadID: s.thread.ID, Input: words("There."), Setup: protocol.Setup{Cwd: s.dir + "/sub"}})
	s.ends(protocol.TurnDone)
	if changes := call(s, protocol.ThreadDiff, protocol.ThreadRef{ThreadID: s.thread.ID}).Data; len(changes) != 2 {
		t.Errorf("the thread's diff is %+v", changes)
	}
	both := protocol.UndoParams{ThreadID: s.thread.ID, BeforeTurnID: first, Files: true, Conversation: true}
	if err := s.client.Submit(t.Context(), protocol.ThreadUndo.Method, both, new(protocol.Undo)); !errors.Is(err, protocol.CodeConflict) {
		t.Errorf("a rewind over two folders gives %v", err)
	}
	for i, step := range []struct{ redo, outer, inner bool }{{outer: true}, {}, {redo: true, outer: true}, {redo: true, outer: true, inner: true}} {
		call(s, protocol.ThreadUndo, protocol.UndoParams{ThreadID: s.thread.ID, Files: true, Redo: step.redo})
		if s.exists("outer") != step.outer || s.exists("sub/inner") != step.inner {
			t.Errorf("after step %d: outer %t, inner %t", i, s.exists("outer"), s.exists("sub/inner"))
		}
	}
}

func TestAForkSaysThatEarlierFilesStay(t *testing.T) {
	s := newSession(t, protocol.ModeAuto, runs("touch made"), done)
	first := s.turns("Make.")[0]
	fork := call(s, protocol.ThreadFork, protocol.ThreadForkParams{ThreadID: s.thread.ID}).Thread
	undo := call(s, protocol.ThreadUndo, protocol.UndoParams{ThreadID: fork.ID, BeforeTurnID: first, Files: true, Conversation: true})
	if len(undo.Notes) != 1 || !strings.Contains(undo.Notes[0], "--thread "+s.thread.ID+" --before "+first) {
		t.Errorf("%+v", undo)
	}
}
