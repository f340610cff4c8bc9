package app

import (
	"slices"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/domain/show"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// travel shows what an undo or a redo would do to the files, and does it on a yes.
func (u *ui) travel(params protocol.UndoParams, question, done string, then func()) {
	params.ThreadID = u.session.thread.ID
	var read []string
	perform := func() {
		u.session.undoing = true
		try(u.link, protocol.ThreadUndo, params, func(result protocol.Undo, err error) {
			if err != nil {
				u.session.undoing = false
				u.transcript.fail(err)
				return
			}
			result.Notes = slices.DeleteFunc(result.Notes, func(note string) bool { return slices.Contains(read, note) })
			u.transcript.add(append(u.look().Note(done), u.look().Undo(result)...))
			u.survey()
			then()
		})
	}
	preview := params
	preview.Preview = true
	ask(u.link, protocol.ThreadUndo, preview, func(would protocol.Undo) {
		if len(would.Changes) == 0 {
			perform()
			return
		}
		read = would.Notes
		m := &menu{title: question, body: func(look show.Look) []text.Line { return look.Undo(would) }}
		m.offer([]option{{key: "y", label: "Yes", pick: perform}, {key: "n", label: "No", pick: func() {}}, {key: "d", label: "Show the diff first", pick: func() {
			again := *m
			u.panels.open(&again)
			u.showChanges("What would change", would.Changes)
		}}})
		u.panels.open(m)
	})
}

func (u *ui) undo(string) {
	u.travel(protocol.UndoParams{Files: true}, "Take back the last turn's changes?", "Undone. /redo brings it back.", func() {})
}

func (u *ui) redo(string) {
	u.travel(protocol.UndoParams{Redo: true}, "Bring back what was undone?", "Redone.", func() {})
}

func (u *ui) rewind(string) {
	ask(u.link, protocol.ThreadTurnsList, protocol.ThreadTurnsListParams{ThreadID: u.session.thread.ID, Limit: 100}, func(turns protocol.Page[protocol.Turn]) {
		var options []option
		for _, turn := range turns.Data {
			i := slices.IndexFunc(turn.Items, func(item protocol.Item) bool { _, ok := item.Body.(protocol.UserMessage); return ok })
			words, hint := "/goal "+turn.Objective, show.Ago(time.Since(time.Unix(turn.StartedAt, 0)))
			if turn.Objective == "" {
				if i < 0 {
					continue
				}
				words = show.Words(turn.Items[i].Body.(protocol.UserMessage).Content)
			}
			if len(turn.Files) > 0 {
				hint += " · " + show.Count(len(turn.Files), "file")
			}
			options = append(options, option{label: text.OneLine(words[:min(len(words), 400)]), hint: hint, pick: func() { u.rewindTo(turn.ID, words) }})
		}
		m := &menu{title: "Go back to before a message", full: true, empty: "There is no message yet."}
		m.filter(options)
		u.panels.open(m)
	})
}

// rewindTo puts the message back in the editor, if the conversation goes back.
func (u *ui) rewindTo(turnID, words string) {
	choice := func(label string, files, conversation bool, done string) option {
		return option{label: label, pick: func() {
			u.travel(protocol.UndoParams{BeforeTurnID: turnID, Files: files, Conversation: conversation}, "Take these files back?", done+" /redo reverses this.", func() {
				if conversation {
					u.composer.restore(u.composer.chips.Paste(words))
				}
			})
		}}
	}
	m := &menu{title: "What should go back?"}
	m.offer([]option{
		choice("The files and the conversation", true, true, "The files and the conversation went back."),
		choice("Only the conversation", false, true, "The conversation went back."),
		choice("Only the files", true, false, "The files went back."),
	})
	u.panels.open(m)
}

func (u *ui) diff(string) {
	ask(u.link, protocol.ThreadDiff, u.session.ref(), func(changes protocol.Page[protocol.FileUpdate]) {
		if len(changes.Data) == 0 {
			u.transcript.note("This thread has changed no file.")
			return
		}
		u.showChanges("This thread's changes", changes.Data)
	})
}

func (u *ui) showChanges(title string, changes []protocol.FileUpdate) {
	p := &pager{title: title + " · " + show.Count(len(changes), "file"), landmark: "files", whole: true}
	for _, change := range changes {
		p.blocks = append(p.blocks, block{landmark: true, render: func(look show.Look) []text.Line { return look.Change(change) }})
	}
	u.panels.open(p)
}
