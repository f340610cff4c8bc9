package app

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/domain/show"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// work is what goes on beside a thread's turn.
type work struct {
	jobs []protocol.Job
	// agents and runs hold only those that are at work.
	agents []protocol.Subagent
	runs   []protocol.WorkflowRun
}

func busy(agent protocol.Subagent) bool {
	return agent.Status == protocol.SubagentRunning || agent.Status == protocol.SubagentPending
}

// track keeps an entry in its place while it is active, and reports whether it was there before.
func track[T any](list *[]T, entry T, active bool, same func(T) bool) (known bool) {
	i := slices.IndexFunc(*list, same)
	switch {
	case i >= 0 && active:
		(*list)[i] = entry
	case i >= 0:
		*list = slices.Delete(*list, i, i+1)
	case active:
		*list = append(*list, entry)
	}
	return i >= 0
}

func (u *ui) workEvent(event protocol.EventBody) {
	s, t := &u.session, &u.transcript
	switch body := event.(type) {
	case protocol.JobsChanged:
		s.work.jobs = body.Jobs
	case protocol.SubagentChanged:
		if agent := body.Agent; track(&s.work.agents, agent, busy(agent), func(a protocol.Subagent) bool { return a.ID == agent.ID }) && !busy(agent) {
			t.interject(t.look.AgentEnded(agent))
		}
	case protocol.WorkflowChanged:
		track(&s.work.runs, body.Run, body.Run.Status == protocol.WorkflowRunning, func(r protocol.WorkflowRun) bool { return r.ID == body.Run.ID })
		t.addUnder(t.look.Heading("Workflow", body.Run.Name), body.Run.ID, t.look.Workflow(body))
	case protocol.GoalUpdated:
		if old := s.goal; old == nil || old.Status != body.Goal.Status || old.Objective != body.Goal.Objective {
			t.add(t.look.Goal(body.Goal))
		}
		s.goal = &body.Goal
	case protocol.GoalCleared:
		s.goal = nil
		t.note("The goal is dropped.")
	}
}

// draw gives a row to each of the first few agents and workflows.
func (w *work) draw(look show.Look) (lines []text.Line) {
	const most = 4
	row := func(name, doing string) {
		lines = append(lines, text.Row(text.Muted.Of("  ◦ "), text.Magenta.Of(name), text.Muted.Of("  "+text.OneLine(doing))).Clip(look.Width))
	}
	for _, run := range w.runs {
		row(cmp.Or(run.Name, "workflow"), strings.TrimPrefix(run.Phase+" · "+show.Count(run.Steps, "step"), " · "))
	}
	for _, agent := range w.agents {
		row(agent.Name, cmp.Or(agent.Activity, show.AgentState(agent.Status)))
	}
	if len(lines) > most+1 {
		return append(lines[:most], look.Aside(fmt.Sprintf("  and %d more", len(lines)-most))...)
	}
	return lines
}

// counts is the work's part of the status line.
func (w *work) counts() (parts []text.Span) {
	for i, n := range []int{len(w.jobs), len(w.agents), len(w.runs)} {
		if n > 0 {
			parts = append(parts, text.Yellow.Of(show.Count(n, []string{"job", "agent", "workflow"}[i])))
		}
	}
	return parts
}

func (u *ui) goal(objective string) {
	ref := u.session.ref()
	switch status := map[string]protocol.GoalStatus{"pause": protocol.GoalPaused, "resume": protocol.GoalActive}[objective]; {
	case status != "":
		ask(u.link, protocol.GoalSet, protocol.GoalSetParams{ThreadID: ref.ThreadID, Status: status}, nil)
	case objective == "clear":
		ask(u.link, protocol.GoalClear, ref, nil)
	case objective != "":
		ask(u.link, protocol.GoalSet, protocol.GoalSetParams{ThreadID: ref.ThreadID, Objective: objective}, nil)
	case u.session.goal == nil:
		u.transcript.note("There is no goal. /goal OBJECTIVE has Lintel take turn after turn towards one.")
	default:
		u.transcript.add(append(u.look().Goal(*u.session.goal), u.look().Aside("/goal pause, resume or clear")...))
	}
}
