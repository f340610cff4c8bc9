package app

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	tui "github.com/lintel/lintel/modules/tui/contract"
	"github.com/lintel/lintel/modules/tui/domain/keys"
	"github.com/lintel/lintel/modules/tui/domain/show"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// A thread that is taken up again prints at most this much of its past. The transcript view has the rest.
const recentTurns, recentItems = 5, 60

// catchUp prints the recent part of what has not been printed, and says so if there is more.
func (u *ui) catchUp(known []protocol.Turn) {
	t, turns := &u.transcript, known[max(len(known)-recentTurns, 0):]
	if len(turns) > 0 && len(turns[0].Items) > 0 && !t.printed[turns[0].Items[0].ID] && (len(turns) < len(known) || full(turns)) {
		t.add(t.look.Aside(u.keys.For(keys.Transcript) + " shows what came before this."))
	}
	t.replay(turns)
}

// full reports whether the engine gave as many items as it was asked for.
func full(turns []protocol.Turn) bool {
	items := 0
	for _, turn := range turns {
		items += len(turn.Items)
	}
	return items >= recentItems
}

// begin opens the thread that the command line asks for.
func (u *ui) begin() {
	u.checkTrust(func() {
		switch l := u.launch; {
		case l.Start == tui.New || l.ThreadID != "":
			u.open(l.Start, l.ThreadID, l.Opening)
		case l.Last:
			try(u.link, protocol.ThreadList, protocol.ThreadListParams{Cwd: u.folder(), Limit: 1}, func(page protocol.Page[protocol.Thread], err error) {
				if u.ended = err; err == nil && len(page.Data) == 0 {
					u.ended = protocol.Errorf(protocol.CodeNotFound, "this folder has no thread yet")
				} else if err == nil {
					u.open(l.Start, page.Data[0].ID, l.Opening)
				}
			})
		default:
			u.pickThread(l.Start, l.Opening)
		}
	})
}

// folder is the one whose threads are listed, or "" if the engine's is not known.
func (u *ui) folder() string {
	if cwd := u.place().Cwd; u.session.thread.ID != "" || u.launch.Remote != "" {
		return cwd
	}
	return u.launch.Dir
}

// switchTo is open for a user who may have work running.
func (u *ui) switchTo(start tui.Start, id string, opening protocol.Opening) {
	u.leave(func() { u.open(start, id, opening) })
}

// open goes to another thread. The present one stays in view until that has worked.
func (u *ui) open(start tui.Start, id string, opening protocol.Opening) {
	u.session.opening, opening.MaxItems = true, recentItems
	to := u.link
	to.inOrder(func() func() {
		var opened protocol.ThreadResult
		var err error
		switch start {
		case tui.New:
			opened, err = protocol.Call(to.ctx, to.client, protocol.ThreadStart, protocol.ThreadStartParams{Opening: opening})
		case tui.Resume:
			opened, err = protocol.Call(to.ctx, to.client, protocol.ThreadResume, protocol.ThreadResumeParams{ThreadID: id, Opening: opening})
		case tui.Fork:
			opened, err = protocol.Call(to.ctx, to.client, protocol.ThreadFork, protocol.ThreadForkParams{ThreadID: id, Opening: opening})
		}
		return func() {
			held := u.session.held
			if u.session.opening, u.session.held = false, nil; err == nil {
				u.opened(start, id, opened.Thread)
			} else {
				u.notOpened(start, id, opening, err)
			}
			for _, event := range held {
				u.event(event)
			}
			u.post()
		}
	})
}

func (u *ui) opened(start tui.Start, from string, thread protocol.Thread) {
	before, t := u.session.ref(), &u.transcript
	if t.flush(); before.ThreadID != "" && before.ThreadID != thread.ID {
		ask(u.link, protocol.ThreadLeave, before, nil)
		u.sayStopped()
	}
	u.session, u.approvals = session{}, approvals{}
	u.session.adopt(thread)
	t.look.Cwd = thread.Cwd
	switch {
	case start == tui.Fork && from == before.ThreadID:
		t.add(append(t.look.Note("This is now a fork. The original stays as it was:"), text.Row(text.Muted.Of("  lintel resume "+from))))
	case start != tui.New:
		t.printed, t.reply = nil, ""
		t.add(t.look.Heading(map[tui.Start]string{tui.Resume: "Resumed", tui.Fork: "Forked"}[start], text.Row(text.Default.Of(show.Title(thread))).Clip(t.look.Width-12).String()))
		if thread.Cwd != u.launch.Dir {
			t.done = append(t.done, t.look.Aside("in "+u.desk.Tilde(thread.Cwd))...)
		}
		u.catchUp(thread.Turns)
	case before.ThreadID != "":
		t.printed, t.reply = nil, ""
		t.note("New thread.")
	}
	if thread.WorktreeOf != "" {
		u.showWorktree(thread)
	}
	u.survey()
	u.listPrompts()
}

// showWorktree asks for the worktree's id, since a fork shares that of its original.
func (u *ui) showWorktree(thread protocol.Thread) {
	ask(u.link, protocol.WorktreeList, protocol.Place{Cwd: thread.WorktreeOf}, func(copies protocol.Page[protocol.Worktree]) {
		for _, tree := range copies.Data {
			if strings.HasPrefix(thread.Cwd, tree.Path) {
				note := u.look().Note("This thread works in a copy of " + u.desk.Tilde(tree.Origin) + ". To bring its changes there:")
				u.transcript.add(append(note, text.Row(text.Accent.Of("  lintel worktree merge "+tree.ID))))
			}
		}
	})
}

func (u *ui) notOpened(start tui.Start, id string, opening protocol.Opening, err error) {
	giveUp := func() {
		if u.session.thread.ID == "" {
			u.ended = err
		} else {
			u.transcript.fail(err)
		}
	}
	if start == tui.Resume && errors.Is(err, protocol.CodeConflict) {
		m := &menu{title: "Another process has this thread open. Work in a fork of it?", cancel: giveUp}
		if opening.Worktree || len(opening.AddDirs) > 0 {
			m.title = "This thread is open, so it cannot take --add-dir or --worktree. Work in a fork of it?"
		}
		m.offer([]option{{key: "y", label: "Yes, fork it", pick: func() { u.open(tui.Fork, id, opening) }}, {key: "n", label: "No", pick: giveUp}})
		u.panels.open(m)
		return
	}
	try(u.link, protocol.ProviderList, u.place(), func(providers protocol.Providers, failed error) {
		if failed != nil || start != tui.New || opening.Model != "" || providers.Model != "" {
			giveUp()
			return
		}
		u.setUp(providers, func(string) { u.open(start, id, opening) }, func() { u.ended = errQuit })
	})
}

// pickThread lists stored threads, searched by the engine as the user types.
func (u *ui) pickThread(start tui.Start, opening protocol.Opening) {
	m := &menu{full: true, empty: "Looking…", cancel: func() {
		if u.session.thread.ID == "" {
			u.ended = errQuit
		}
	}}
	everywhere, asked := u.folder() == "", 0
	m.search = func(query string) {
		params := protocol.ThreadListParams{Cwd: u.folder(), SearchTerm: query, Limit: 100}
		if m.title, m.foot = map[tui.Start]string{tui.Resume: "Resume", tui.Fork: "Fork"}[start]+" a thread", "tab all folders"; everywhere {
			params.Cwd, m.title, m.foot = "", m.title+" of any folder", "tab this folder"
		}
		asked++
		mine := asked
		try(u.link, protocol.ThreadList, params, func(page protocol.Page[protocol.Thread], err error) {
			if mine != asked {
				return
			}
			if m.empty = "There is no earlier thread here."; err != nil {
				m.empty = sentence(err.Error())
			}
			var options []option
			for _, thread := range page.Data {
				hint := show.Ago(time.Since(time.Unix(thread.UpdatedAt, 0)))
				if thread.ForkedFromID != "" {
					hint += " · fork"
				}
				if everywhere {
					hint += " · " + thread.Cwd[strings.LastIndexAny(thread.Cwd, `/\`)+1:]
				}
				if thread.ID != u.session.thread.ID {
					options = append(options, option{label: show.Title(thread), hint: hint, pick: func() { u.switchTo(start, thread.ID, opening) }})
				}
			}
			m.offer(options)
		})
	}
	m.other = func(key keys.Key) {
		if key.Name == "tab" {
			everywhere = !everywhere
			m.search(m.query.Text())
		}
	}
	m.search("")
	u.panels.open(m)
}

// showTranscript shows the whole thread as the engine has it.
func (u *ui) showTranscript(whole bool) {
	if !u.session.ready() {
		return
	}
	ask(u.link, protocol.ThreadRead, protocol.ThreadReadParams{ThreadID: u.session.thread.ID, IncludeTurns: true}, func(read protocol.ThreadResult) {
		p := &pager{title: "Transcript", landmark: "turns", whole: whole, folds: true, blocks: threadBlocks(read.Thread)}
		if p.top = p.end(); len(p.blocks) == 0 {
			u.status.flash("The thread is still empty")
		} else if !u.panels.full() {
			u.panels.open(p)
		}
	})
}

func threadBlocks(thread protocol.Thread) (blocks []block) {
	for _, turn := range thread.Turns {
		ending := len(blocks)
		for i, item := range turn.Items {
			blocks = append(blocks, block{landmark: i == 0, render: func(look show.Look) []text.Line { return look.Item(item.Body) }})
			if _, afterwards := item.Body.(protocol.Restore); !afterwards {
				ending = len(blocks)
			}
		}
		blocks = slices.Insert(blocks, ending, block{render: func(look show.Look) []text.Line { return look.Ending(turn) }})
	}
	return blocks
}
