package app

import (
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/domain/markdown"
	"github.com/lintel/lintel/modules/tui/domain/show"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// checkTrust asks about the repository's own settings, if it brings any that are not trusted.
func (u *ui) checkTrust(then func()) {
	try(u.link, protocol.TrustRead, u.place(), func(trust protocol.Trust, err error) {
		if err != nil || len(trust.Files) == 0 && trust.Lapsed == "" {
			// Settings that cannot be read are reported when the thread opens.
			then()
			return
		}
		title, no, yes := "Trust the settings that this repository brings?", "No, go on without them", "Trust them"
		about := "They can run commands, start servers and widen what Lintel may do. Your yes holds for exactly this content."
		if len(trust.Files) == 0 {
			title, yes, about = "Go on without the settings that you trusted?", "Go on without them", "What they forbid would be allowed."
		}
		if trust.Lapsed != "" {
			no, about = "No, open no thread", trust.Lapsed+" "+about
		}
		u.offerFiles(trust.Files, &menu{title: title, cancel: then, body: func(look show.Look) []text.Line {
			return look.Aside(about)
		}}, option{key: "n", label: no, pick: then}, option{key: "t", label: yes, wary: true, pick: func() {
			try(u.link, protocol.TrustGive, protocol.TrustGiveParams{Place: u.place(), Digest: trust.Digest}, func(_ protocol.Empty, err error) {
				if err != nil {
					u.transcript.fail(err)
					u.checkTrust(then)
					return
				}
				then()
			})
		}})
	})
}

// offerFiles prints files, or their names if they are long, and asks about them. What was typed ahead does not answer.
func (u *ui) offerFiles(files []protocol.File, m *menu, options ...option) {
	const mostPrinted = 80
	p := &pager{title: show.Count(len(files), "file"), landmark: "files"}
	var names [][2]string
	total := 0
	for _, file := range files {
		lines := strings.Count(strings.TrimSuffix(file.Text, "\n"), "\n") + 1
		names, total = append(names, [2]string{file.Path, show.Count(lines, "line")}), total+lines+2+len(file.Text)/200
		p.blocks = append(p.blocks, block{landmark: true, render: func(look show.Look) []text.Line {
			return append(look.Heading(file.Path, ""), text.Filled(text.BreakAll(markdown.Code(file.Text, file.Path), look.Width, text.Spaces(2)), text.Band)...)
		}})
	}
	if total <= mostPrinted {
		for _, b := range p.blocks {
			u.transcript.add(b.render(u.look()))
		}
	} else {
		u.transcript.add(u.look().Pairs(text.Accent, names...))
		options = append(options, option{key: "v", label: "Read them first", pick: func() {
			again := *m
			u.panels.open(&again)
			u.panels.open(p)
		}})
	}
	m.offer(options)
	u.panels.open(&guarded{panel: m, draft: &u.composer})
}
