package app

import (
	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/domain/show"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

const guidePrompt = `Write an AGENTS.md for this repository, or improve the one that it has. Read the code first. In under 60 lines, ` +
	`tell a coding agent what it cannot see at a glance: how to build, test and lint, where things live, and which conventions and ` +
	`traps matter. Name only commands that you have found here. If there is an architecture-policy.yaml, point to it and do not repeat it.`

// initialise offers a policy, and then a turn that writes AGENTS.md. Neither is written without a yes.
func (u *ui) initialise(string) {
	guide := func() {
		m := &menu{title: "Have the model read the repository and write an AGENTS.md?"}
		m.offer([]option{{key: "y", label: "Yes", pick: func() { u.send(guidePrompt, true) }}, {key: "n", label: "No", pick: func() {}}})
		u.panels.open(m)
	}
	if u.session.architecture != nil || u.status.badPolicy {
		u.transcript.note("This repository has a policy already. /arch shows it.")
		guide()
		return
	}
	u.status.errand = "Inferring a policy from the code"
	try(u.link, protocol.ArchitectureInfer, u.place(), func(draft protocol.ArchitectureDraft, err error) {
		if u.status.errand = ""; err != nil {
			u.transcript.warn("No policy can be inferred: " + err.Error())
			guide()
			return
		}
		files := []protocol.File{{Path: "architecture-policy.yaml", Text: draft.Policy}, {Path: ".architecture-baseline.json", Text: draft.Baseline}}
		m := &menu{title: "Write this policy and its baseline?", body: func(look show.Look) []text.Line {
			return look.Aside("The code passes it as it is. From then on, Lintel refuses edits that break it.")
		}}
		u.offerFiles(files, m, option{key: "y", label: "Yes", pick: func() {
			ask(u.link, protocol.FileCreate, protocol.FileCreateParams{Place: protocol.Place{Cwd: draft.Root}, Files: files}, func(protocol.Empty) {
				u.transcript.note("Wrote " + files[0].Path + " and " + files[1].Path + ".")
				u.survey()
				guide()
			})
		}}, option{key: "n", label: "No", pick: guide})
	})
}
