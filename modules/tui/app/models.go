package app

import (
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/domain/show"
)

var efforts = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

// change sets a part of the thread's setup. The status line shows it at once, and again as the engine has it.
func (u *ui) change(setup protocol.Setup) {
	to, s := u.link, &u.session
	before := s.thread
	s.thread.Setup = protocol.Amend(before.Setup, setup)
	to.inOrder(func() func() {
		_, err := protocol.Call(to.ctx, to.client, protocol.ThreadSetupSet, protocol.ThreadSetupSetParams{ThreadID: before.ID, Setup: setup})
		return func() {
			if err != nil {
				if u.transcript.fail(err); s.thread.ID == before.ID {
					s.thread.Setup = before.Setup
				}
			} else if setup.Model != "" {
				u.transcript.note("From the next turn on, the model is " + setup.Model + ".")
			}
		}
	})
}

// nextMode never reaches yolo, which is not to be had by one key too many.
func (u *ui) nextMode() {
	if u.session.ready() {
		cycle := []protocol.Mode{protocol.ModePlan, protocol.ModeBuild, protocol.ModeEdit, protocol.ModeAuto}
		mode := cycle[(slices.Index(cycle, u.session.thread.Mode)+1)%len(cycle)]
		u.change(protocol.Setup{Mode: mode})
	}
}

func aboutMode(mode protocol.Mode) string {
	return map[protocol.Mode]string{
		protocol.ModePlan:  "Reads and proposes; no changes",
		protocol.ModeBuild: "Asks before edits and commands",
		protocol.ModeEdit:  "Edits freely; asks before commands",
		protocol.ModeAuto:  "Works freely inside the sandbox",
		protocol.ModeYolo:  "No sandbox and no questions",
	}[mode]
}

func (u *ui) pickMode(named string) {
	if named != "" {
		var mode protocol.Mode
		if err := mode.UnmarshalText([]byte(named)); err != nil {
			u.transcript.fail(err)
			return
		}
		u.change(protocol.Setup{Mode: mode})
		return
	}
	m := &menu{title: "How much may Lintel do without asking?"}
	for i, mode := range protocol.Modes {
		m.options = append(m.options, option{label: string(mode), hint: aboutMode(mode), pick: func() { u.change(protocol.Setup{Mode: mode}) }})
		if mode == u.session.thread.Mode {
			m.chosen = i
		}
	}
	u.panels.open(m)
}

// pickModel takes a model, an effort or both, or else lists the models.
func (u *ui) pickModel(named string) {
	if named != "" {
		var setup protocol.Setup
		for word := range strings.FieldsSeq(named) {
			if slices.Contains(efforts, word) {
				setup.Effort = word
			} else {
				setup.Model = word
			}
		}
		u.change(setup)
		return
	}
	m := &menu{title: "Choose a model", full: true, empty: "Asking the providers…"}
	m.filter(nil)
	u.panels.open(m)
	try(u.link, protocol.ModelList, u.place(), func(models protocol.Page[protocol.Model], err error) {
		if err != nil {
			u.transcript.fail(err)
		}
		current := u.session.thread.Model
		options := []option{{label: current, hint: "in use", pick: func() {}}}
		for _, model := range models.Data {
			if model.Name != current {
				options = append(options, option{label: model.Name, hint: show.Tokens(model.ContextWindow) + " tokens", pick: func() { u.change(protocol.Setup{Model: model.Name}) }})
			}
		}
		m.filter(append(options, option{label: "Set the reasoning effort…", pick: u.pickEffort}, option{label: "Add a provider…", pick: func() {
			ask(u.link, protocol.ProviderList, u.place(), func(providers protocol.Providers) {
				u.setUp(providers, func(string) { u.pickModel("") }, func() {})
			})
		}}))
	})
}

func (u *ui) pickEffort() {
	m := &menu{title: "How hard should the model reason?"}
	for _, effort := range efforts {
		m.options = append(m.options, option{label: effort, pick: func() { u.change(protocol.Setup{Effort: effort}) }})
	}
	m.chosen = max(slices.Index(efforts, u.session.thread.Effort), 0)
	u.panels.open(m)
}
