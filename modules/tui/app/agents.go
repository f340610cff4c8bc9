package app

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/domain/show"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// showWork lists all that runs beside the turn, each with what can be done about it.
func (u *ui) showWork(string) {
	m := &menu{title: "Agents and other work", full: true, empty: "Nothing runs in the background."}
	var groups [5][]option
	offer := func(group int, options []option) {
		groups[group] = options
		m.filter(slices.Concat(groups[:]...))
	}
	offer(0, u.goalOptions())
	u.panels.open(m)
	gather(u, protocol.SubagentList, u.session.ref(), u.agentOption, func(options []option) { offer(1, options) })
	gather(u, protocol.JobList, u.session.ref(), u.jobOption, func(options []option) { offer(2, options) })
	gather(u, protocol.WorkflowRunList, u.place(), u.runOption, func(options []option) { offer(3, options) })
	gather(u, protocol.ScheduleList, protocol.Empty{}, u.scheduleOption, func(options []option) { offer(4, options) })
}

// gather lists one kind of work. An entry without a label is left out.
func gather[P, T any](u *ui, op protocol.Op[P, protocol.Page[T]], params P, entry func(T) option, then func([]option)) {
	ask(u.link, op, params, func(page protocol.Page[T]) {
		var options []option
		for _, one := range page.Data {
			if o := entry(one); o.label != "" {
				options = append(options, o)
			}
		}
		then(options)
	})
}

// entry leads to a menu of deeds.
func (u *ui) entry(label, state, about string, deeds ...option) option {
	return option{label: text.OneLine(label), hint: state, pick: func() {
		m := &menu{title: text.OneLine(label), body: func(look show.Look) []text.Line { return look.Aside(cmp.Or(about, state)) }}
		m.offer(deeds)
		u.panels.open(m)
	}}
}

// noDeed comes first where there is nothing to read, so that enter never stops anything.
func noDeed() option { return option{label: "Leave it as it is", pick: func() {}} }

// deed performs an operation, and says so.
func deed[P, R any](u *ui, label, done string, op protocol.Op[P, R], params P) option {
	return option{label: label, pick: func() { ask(u.link, op, params, func(R) { u.transcript.note(done) }) }}
}

func (u *ui) goalOptions() []option {
	goal := u.session.goal
	if goal == nil {
		return nil
	}
	turn := option{label: "Go on with it", pick: func() { u.goal("resume") }}
	if goal.Status == protocol.GoalActive {
		turn = option{label: "Pause it after this turn", pick: func() { u.goal("pause") }}
	}
	return []option{u.entry("goal: "+goal.Objective, string(goal.Status), goal.Reason, noDeed(), turn, option{label: "Drop it", pick: func() { u.goal("clear") }})}
}

func (u *ui) agentOption(agent protocol.Subagent) option {
	ref := protocol.SubagentRef{ThreadID: u.session.thread.ID, Agent: agent.ID}
	deeds := []option{{label: "Read its transcript", pick: func() { u.followThread(agent.ID, "Agent "+agent.Name) }}}
	if busy(agent) {
		deeds = append(deeds, deed(u, "Stop its turn", "Stopped "+agent.Name+".", protocol.SubagentInterrupt, ref))
	}
	if agent.Status != protocol.SubagentClosed {
		deeds = append(deeds, deed(u, "Close it, with its processes", "Closed "+agent.Name+".", protocol.SubagentClose, ref))
	}
	return u.entry("agent "+agent.Name, show.AgentState(agent.Status)+" · "+show.Tokens(agent.Usage.TotalTokens)+" tokens", agent.Task, deeds...)
}

func (u *ui) jobOption(job protocol.Job) option {
	thread, state := u.session.thread.ID, "running"
	deeds := []option{
		{label: "Read its output", pick: func() { u.followJob(job) }},
		deed(u, "Stop it", fmt.Sprintf("Stopped job %d.", job.ID), protocol.JobStop, protocol.JobStopParams{ThreadID: thread, JobID: job.ID}),
	}
	for _, port := range job.Ports {
		state += fmt.Sprintf(" · port %d", port)
		deeds = append(deeds, option{label: fmt.Sprintf("Open port %d to your programs", port), pick: func() {
			ask(u.link, protocol.JobForward, protocol.JobForwardParams{ThreadID: thread, Port: port}, func(forward protocol.Forward) {
				u.transcript.note(fmt.Sprintf("Port %d is at %s on the engine's machine.", port, forward.Address))
			})
		}})
	}
	return u.entry(fmt.Sprintf("job %d: %s", job.ID, job.Command), state, "", deeds...)
}

// runOption leaves out the runs that have ended, unless this thread can resume them.
func (u *ui) runOption(run protocol.WorkflowRun) option {
	label, state := show.RunName(run), string(run.Status)+" · "+show.Count(run.Steps, "step")
	switch {
	case run.Status == protocol.WorkflowRunning:
		return u.entry(label, state, run.Phase, noDeed(), deed(u, "Stop it", "Stopped the workflow. It can be resumed.", protocol.WorkflowStop, protocol.WorkflowRunRef{RunID: run.ID}))
	case run.Status != protocol.WorkflowCompleted && run.ThreadID == u.session.thread.ID:
		return u.entry(label, state, run.Error, deed(u, "Resume it", "Resumed the workflow.", protocol.WorkflowStart, protocol.WorkflowStartParams{ThreadID: run.ThreadID, RunID: run.ID}))
	}
	return option{}
}

func (u *ui) scheduleOption(s protocol.Schedule) option {
	ref, state := protocol.ScheduleRef{ScheduleID: s.ID}, "finished"
	var deeds []option
	switch {
	case s.Paused:
		state, deeds = "paused", []option{deed(u, "Let it go on", "The schedule goes on.", protocol.SchedulePause, protocol.SchedulePauseParams{ScheduleID: s.ID})}
	case s.NextAt != 0:
		state = "next " + time.Unix(s.NextAt, 0).Format("2 Jan 15:04")
		deeds = []option{deed(u, "Pause it", "Paused the schedule.", protocol.SchedulePause, protocol.SchedulePauseParams{ScheduleID: s.ID, Paused: true})}
	}
	if run := s.LastRun; run != nil && run.Status == protocol.TurnInProgress {
		state, deeds = "running", append(deeds, deed(u, "Stop this run", "Asked the run to stop.", protocol.ScheduleStop, ref))
	}
	first := noDeed()
	if run := s.LastRun; run != nil && run.ThreadID != "" {
		first = option{label: "Read its last run", pick: func() { u.followThread(run.ThreadID, "Scheduled run") }}
	}
	deeds = slices.Insert(deeds, 0, first)
	return u.entry("schedule: "+s.Prompt, state, "in "+s.Cwd, append(deeds, deed(u, "Remove it", "Removed the schedule.", protocol.ScheduleRemove, ref))...)
}
