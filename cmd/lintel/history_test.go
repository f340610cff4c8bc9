//go:build linux

package main

import (
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

func (s *session) turns(texts ...string) (ids []string) {
	s.t.Helper()
	for _, text := range texts {
		s.say(text)
		ids = append(ids, s.ends(protocol.TurnDone).ID)
	}
	return ids
}

// saw reports whether request n, counted from 0, held this text anywhere.
func (s *session) saw(n int, text string) bool {
	return strings.Contains(string(s.model.Requests()[n].Body), text)
}

func TestAThreadResumesAndForksAtAnyTurn(t *testing.T) {
	s := newSession(t, protocol.ModeEdit, done, done, done, done)
	ids := s.turns("Apples.", "Pears.")
	ref := protocol.ThreadRef{ThreadID: s.thread.ID}
	refused(s, protocol.CodeConflict, protocol.ThreadDelete, ref)
	call(s, protocol.ThreadLeave, ref)
	call(s, protocol.ThreadNameSet, protocol.ThreadNameSetParams{ThreadID: ref.ThreadID, Name: "fruit"})

	s.thread = call(s, protocol.ThreadResume, protocol.ThreadResumeParams{ThreadID: ref.ThreadID}).Thread
	if got := s.thread; got.Name != "fruit" || got.Preview != "Apples." || got.Mode != protocol.ModeEdit || len(got.Turns) != 2 || len(got.Turns[1].Items) != 2 {
		t.Errorf("resumed %+v", got)
	}
	s.turns("Plums.")
	page := call(s, protocol.ThreadTurnsList, protocol.ThreadTurnsListParams{ThreadID: ref.ThreadID, Limit: 2})
	if len(page.Data) != 2 || page.Data[1].ID != ids[1] || page.NextCursor != ids[0] {
		t.Errorf("listed %+v", page)
	}

	s.thread = call(s, protocol.ThreadFork, protocol.ThreadForkParams{ThreadID: ref.ThreadID, LastTurnID: ids[0]}).Thread
	s.turns("Figs.")
	if !s.saw(2, "Pears.") || !s.saw(3, "Apples.") || s.saw(3, "Pears.") || s.thread.ForkedFromID != ref.ThreadID {
		t.Errorf("forked %+v", s.thread)
	}
	refused(s, protocol.CodeNotFound, protocol.ThreadResume, protocol.ThreadResumeParams{ThreadID: "01a2d582-caa9-7dc6-86ff-d3ab97b23088"})
}

func TestUndoTakesBackFilesConversationOrBoth(t *testing.T) {
	s := newSession(t, protocol.ModeAuto, runs("touch one"), done, runs("touch two"), done, scripted.Reply{Text: "Done.", Rewrite: true})
	ids := s.turns("Apples.", "Pears.")
	check := func(step string, one, two bool, turns int) {
		t.Helper()
		stored := call(s, protocol.ThreadRead, protocol.ThreadReadParams{ThreadID: s.thread.ID, IncludeTurns: true}).Thread
		if s.exists("one") != one || s.exists("two") != two || len(stored.Turns) != turns {
			t.Fatalf("after %s: one %v, two %v, %d turns", step, s.exists("one"), s.exists("two"), len(stored.Turns))
		}
	}
	undo := func(params protocol.UndoParams) protocol.Undo {
		t.Helper()
		params.ThreadID = s.thread.ID
		return call(s, protocol.ThreadUndo, params)
	}

	if preview := undo(protocol.UndoParams{BeforeTurnID: ids[0], Files: true, Conversation: true, Preview: true}); len(preview.Changes) != 2 || len(preview.TurnIDs) != 2 {
		t.Errorf("previewed %+v", preview)
	}
	check("a preview", true, true, 2)
	undo(protocol.UndoParams{BeforeTurnID: ids[0], Files: true, Conversation: true})
	check("both", false, false, 0)
	undo(protocol.UndoParams{Redo: true})
	check("redo", true, true, 2)
	undo(protocol.UndoParams{Conversation: true})
	check("the conversation", true, true, 1)
	undo(protocol.UndoParams{Files: true})
	check("files", true, false, 1)

	s.turns("Plums.")
	if s.saw(4, "Pears.") || !s.told(4, "undone your changes") {
		t.Error(s.model.Requests()[4].New)
	}
}

func TestAResumedThreadHasItsCountsAndItsUndos(t *testing.T) {
	s := newSession(t, protocol.ModeAuto, runs("printf '++a\\nb\\n' > one"), done, done)
	s.turns("Apples.", "Pears.")
	call(s, protocol.ThreadUndo, protocol.UndoParams{ThreadID: s.thread.ID, Files: true})
	announced := next[protocol.Restored](s).Item
	call(s, protocol.ThreadLeave, protocol.ThreadRef{ThreadID: s.thread.ID})
	turns := call(s, protocol.ThreadResume, protocol.ThreadResumeParams{ThreadID: s.thread.ID}).Thread.Turns
	if files := turns[0].Files; len(files) != 1 || files[0].Added != 2 || files[0].Removed != 0 {
		t.Errorf("changed %+v", files)
	}
	last := turns[1].Items[len(turns[1].Items)-1]
	if restore, _ := last.Body.(protocol.Restore); last.ID != announced.ID || restore.Redo || len(restore.Changes) != 1 || restore.Changes[0].Removed != 2 {
		t.Errorf("ends with %+v", last)
	}
}

func TestASummaryCountsInItsTurnEvenIfItFails(t *testing.T) {
	summary := scripted.Reply{Text: "Fruit.", Usage: &protocol.Usage{InputTokens: 100, OutputTokens: 9, Cost: 0.25}, Rewrite: true}
	blank := summary
	blank.Text = " "
	s := newSession(t, protocol.ModeAuto, done, blank, blank, blank, blank, summary)
	s.turns("Apples.")
	for _, want := range []struct {
		status protocol.TurnStatus
		calls  int
	}{{protocol.TurnFailed, 3}, {protocol.TurnDone, 2}} {
		call(s, protocol.ThreadCompact, protocol.ThreadCompactParams{ThreadID: s.thread.ID})
		if usage := s.ends(want.status).Usage; usage.InputTokens != 100*want.calls || usage.OutputTokens != 9*want.calls || usage.Cost != 0.25*float64(want.calls) {
			t.Errorf("%d calls used %+v", want.calls, usage)
		}
	}
	if total := call(s, protocol.ThreadRead, protocol.ThreadReadParams{ThreadID: s.thread.ID}).Thread.TokenUsage.Total; total.Cost != 1.25 {
		t.Errorf("the thread used %+v", total)
	}
}

func TestContextListsItsSections(t *testing.T) {
	s := newSession(t, protocol.ModeAuto)
	s.write("AGENTS.md", "Keep it tidy.")
	stable := map[string]bool{}
	for _, section := range call(s, protocol.ThreadContext, protocol.ThreadRef{ThreadID: s.thread.ID}).Sections {
		if stable[section.Name] = section.Stable; section.Bytes == 0 || section.Tokens == 0 {
			t.Errorf("%+v", section)
		}
	}
	if changing, listed := stable["environment"]; !stable["system prompt"] || !stable["tools"] || changing || !listed || len(stable) < 4 {
		t.Error(stable)
	}
}
