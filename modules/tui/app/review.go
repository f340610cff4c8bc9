package app

import "github.com/lintel/lintel/contracts/protocol"

// review takes its instructions from the command, or else asks what to look at.
func (u *ui) review(instructions string) {
	start := func(target protocol.ReviewTarget) {
		ask(u.link, protocol.ReviewStart, protocol.ReviewStartParams{ThreadID: u.session.thread.ID, Target: target}, nil)
	}
	if instructions != "" {
		start(protocol.ReviewTarget{Type: protocol.ReviewCustom, Instructions: instructions})
		return
	}
	named := func(title, usual string, target func(string) protocol.ReviewTarget) func() {
		return func() {
			f := &field{title: title, cancel: func() { u.review("") }, done: func(name string) { start(target(name)) }}
			f.editor.Set(usual)
			u.panels.open(f)
		}
	}
	m := &menu{title: "What should be reviewed?"}
	m.offer([]option{
		{label: "The uncommitted changes", pick: func() { start(protocol.ReviewTarget{Type: protocol.ReviewUncommitted}) }},
		{label: "All work since a branch", pick: named("Which branch?", "main", func(name string) protocol.ReviewTarget {
			return protocol.ReviewTarget{Type: protocol.ReviewBranch, Branch: name}
		})},
		{label: "One commit", pick: named("Which commit?", "HEAD", func(name string) protocol.ReviewTarget {
			return protocol.ReviewTarget{Type: protocol.ReviewCommit, Sha: name}
		})},
	})
	u.panels.open(m)
}
