//go:build linux

package main

import (
	"fmt"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
)

func TestASubagentsEditsAreInItsParentsTranscript(t *testing.T) {
	s := newSession(t, protocol.ModeAuto, delegates, patchesWith("*** Update File: missing\n@@\n-a\n+b"), patchesWith("*** Add File: wall\n+brick"), done, done)
	s.turns("Delegate.")
	var edits []string
	for _, item := range call(s, protocol.ThreadTurnsList, protocol.ThreadTurnsListParams{ThreadID: s.thread.ID}).Data[0].Items {
		if edit, ok := item.Body.(protocol.FileChange); ok {
			edits = append(edits, fmt.Sprint(edit.Agent, " ", edit.Status, " ", len(edit.Changes)))
		}
	}
	if got := fmt.Sprint(edits); got != "[mason completed 1]" {
		t.Errorf("the parent's edits are %s", got)
	}
}

func TestSubagentsGoAndComeWithTheirTurns(t *testing.T) {
	for _, resumed := range []bool{false, true} {
		again := delegates
		again.Rewrite = true
		s := newSession(t, protocol.ModeAuto, done, delegates, done, done, again, done, done)
		ref := protocol.ThreadRef{ThreadID: s.thread.ID}
		s.turns("Hello.", "Delegate.")
		first := s.subagent()
		if resumed {
			call(s, protocol.ThreadLeave, ref)
			call(s, protocol.ThreadResume, protocol.ThreadResumeParams{ThreadID: s.thread.ID})
		}
		for _, step := range []struct {
			redo   bool
			listed int
		}{{false, 0}, {true, 1}, {false, 0}} {
			call(s, protocol.ThreadUndo, protocol.UndoParams{ThreadID: s.thread.ID, Conversation: true, Redo: step.redo})
			if all := call(s, protocol.SubagentList, ref).Data; len(all) != step.listed {
				t.Fatalf("resumed %v, redo %v: the subagents are %+v", resumed, step.redo, all)
			}
		}
		if told := next[protocol.SubagentChanged](s).Agent; told.ID != first.ID || told.Status != protocol.SubagentClosed {
			t.Errorf("clients hear %+v", told)
		}
		if s.turns("Delegate again."); s.subagent().ID == first.ID || s.subagent().Name != first.Name {
			t.Errorf("the name went to %+v", s.subagent())
		}
	}
}
