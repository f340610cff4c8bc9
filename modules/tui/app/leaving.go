package app

import (
	"fmt"
	"slices"

	"github.com/lintel/lintel/modules/tui/domain/show"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// atStake names the work that ends with the thread. A remote engine keeps a thread whose turn runs.
func (u *ui) atStake() (names []string) {
	if u.launch.Remote != "" && u.session.running() {
		return nil
	}
	w := u.session.work
	for _, job := range w.jobs {
		names = append(names, fmt.Sprintf("job %d: %s", job.ID, job.Command))
	}
	for _, agent := range w.agents {
		names = append(names, "agent "+agent.Name)
	}
	for _, run := range w.runs {
		names = append(names, show.RunName(run))
	}
	return names
}

// leave asks first if that would stop any work.
func (u *ui) leave(then func()) {
	names := u.atStake()
	if len(names) == 0 {
		then()
		return
	}
	const most = 5
	if len(names) > most+1 {
		names = append(names[:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	m := &menu{title: "Leave this thread and stop its work" + u.proviso() + "?", body: func(look show.Look) []text.Line { return named(look, names) }}
	m.offer([]option{{key: "n", label: "No, stay", pick: func() {}}, {key: "y", label: "Yes, leave", pick: then}})
	u.panels.open(m)
}

func (u *ui) quit() { u.leave(func() { u.ended = errQuit }) }

// sayStopped is for the moment at which the thread is left.
func (u *ui) sayStopped() {
	if names := u.atStake(); len(names) > 0 {
		u.transcript.add(slices.Concat(u.look().Note("Stopped with the thread"+u.proviso()+":"), named(u.look(), names)))
	}
}

// proviso is needed where other clients can keep the thread open.
func (u *ui) proviso() string {
	if u.launch.Remote != "" || u.shared {
		return ", unless another client has it open"
	}
	return ""
}

func named(look show.Look, names []string) (lines []text.Line) {
	for _, name := range names {
		lines = append(lines, text.Row(text.Muted.Of("  "+text.OneLine(name))).Clip(look.Width))
	}
	return lines
}
