package show

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// Folded output keeps its first and last lines.
const outputHead, outputTail = 2, 4

func bullet(status protocol.Status) text.Span {
	switch status {
	case protocol.Completed:
		return text.Green.Of("• ")
	case protocol.Failed, protocol.Declined:
		return text.Red.Of("✗ ")
	}
	return text.Muted.Of("◦ ")
}

// action is the head of a call: what was done, to what, and with what result.
func (l Look) action(status protocol.Status, verb, subject, result string) []text.Line {
	line := text.Row(text.Default.Bold(verb))
	if subject = text.OneLine(subject); subject != "" && l.Whole {
		line = line.With(text.Default.Of(" " + subject))
	} else if subject != "" {
		line = line.With(text.Default.Of(" " + subject)).Clip(2 * l.Width)
	}
	return l.closed(line.Wrap(l.Width, bullet(status)), text.OneLine(result))
}

// closed puts a result at the end of the last row, or whole on a row of its own.
func (l Look) closed(rows []text.Line, result string) []text.Line {
	last := &rows[len(rows)-1]
	if longer := last.With(text.Muted.Of(gapped(result))); longer.Width() <= l.Width {
		*last = longer
		return rows
	}
	return append(rows, l.Aside(result)...)
}

// outcome says why a call did not happen, and which rules its approval saved.
func (l Look) outcome(outcome protocol.Outcome) []text.Line {
	if len(outcome.Violations) > 0 {
		return append(text.Row(text.Red.Of("Refused by the architecture gate. Nothing was written.")).Wrap(l.Width, text.Spaces(2)), l.Violations(outcome.Violations)...)
	}
	lines := l.Aside(outcome.Reason)
	if most := 8; len(lines) > most && !l.Whole {
		lines = append(lines[:most-1], l.Aside("…")...)
	}
	if len(outcome.Saved) > 0 {
		lines = append(lines, l.Aside("Saved for all threads: "+strings.Join(outcome.Saved, "\n"))...)
	}
	return lines
}

func (l Look) command(c protocol.CommandExecution) []text.Line {
	status, verb := c.Status, "Ran "
	var results []string
	var exit []text.Line
	switch {
	case status == protocol.Declined:
		verb = "Did not run "
	case c.Stopped != "":
		verb, exit = "Stopped ", text.Row(text.Yellow.Of(c.Stopped)).Wrap(l.Width, text.Muted.Of("  └ "))
	case c.JobID != 0 && c.ExitCode == nil:
		verb = "Started "
	case status != protocol.Completed && status != protocol.Failed:
		verb = "Running "
	case c.ExitCode != nil && *c.ExitCode != 0:
		status, exit = protocol.Failed, []text.Line{text.Row(text.Muted.Of("  └ "), text.Red.Of(fmt.Sprintf("exit %d", *c.ExitCode)))}
	}
	if c.JobID != 0 {
		results = append(results, fmt.Sprintf("became job %d", c.JobID))
	}
	if took := Elapsed(time.Duration(c.DurationMs) * time.Millisecond); took != "" {
		results = append(results, took)
	}
	source := l.code(cmp.Or(strings.TrimSpace(c.Command), " "), "bash")
	if most := 4; len(source) > most && !l.Whole {
		source = append(source[:most-1], text.Row(text.Muted.Of("… "+Count(len(source)-most+1, "more line"))))
	}
	source[0] = source[0].After(text.Default.Bold(verb))
	if !l.Whole {
		for i := range source {
			source[i] = source[i].Clip(4 * l.Width)
		}
	}
	mark := bullet(status)
	if c.Stopped != "" {
		mark = text.Yellow.Of("■ ")
	}
	head := l.closed(text.Hang(source, l.Width, mark), strings.Join(results, " · "))
	output := l.Output
	if status == protocol.Failed && c.Stopped == "" {
		output = l.passage
	}
	return slices.Concat(head, output(c.AggregatedOutput), exit, l.outcome(c.Outcome))
}

// Output is what a command has printed. Folded, a line has one row.
func (l Look) Output(output string) []text.Line { return l.quote(output, 1) }

// passage is Output whose lines are worth reading to their ends, as errors and prose are.
func (l Look) passage(output string) []text.Line {
	const mostCells = 240
	return l.quote(output, (mostCells+l.Width-1)/l.Width)
}

func (l Look) quote(output string, mostRows int) (rows []text.Line) {
	if output = strings.Trim(output, "\r\n"); output == "" {
		return nil
	}
	lines := strings.Split(output, "\n")
	if hidden := len(lines) - outputHead - outputTail; hidden > 1 && !l.Whole {
		lines = slices.Concat(lines[:outputHead], []string{"… " + Count(hidden, "line")}, lines[len(lines)-outputTail:])
	}
	for _, line := range lines {
		if !l.Whole {
			rows = append(rows, l.folded(line, mostRows)...)
		} else {
			rows = append(rows, gutter(text.Row(text.Default.Of(strings.TrimSuffix(line, "\r"))).Break(l.Width-4))...)
		}
	}
	return rows
}

// folded shows the last state of a line that a progress bar has redrawn.
func (l Look) folded(line string, mostRows int) []text.Line {
	line = strings.TrimRight(line, "\r")
	line = line[strings.LastIndexByte(line, '\r')+1:]
	rows := text.Row(text.Muted.Of(line[:min(len(line), 16*l.Width)])).Break(l.Width - 4)
	if len(rows) > mostRows {
		last := mostRows - 1
		rows = append(rows[:last], rows[last].With(rows[mostRows].Spans...).Clip(l.Width-4))
	}
	return gutter(rows)
}

// gutter tells the first row of a line from those that go on with it.
func gutter(rows []text.Line) []text.Line {
	mark := "  │ "
	for i, row := range rows {
		rows[i], mark = row.After(text.Muted.Of(mark)), "  ↳ "
	}
	return rows
}

// Running is an open item with the last lines of its output so far.
func (l Look) Running(item protocol.ItemBody, output string) []text.Line {
	var rows []text.Line
	switch body := item.(type) {
	case protocol.FileChange:
		rows = l.Edit(body, false)
	case protocol.ContextCompaction:
		rows = l.action(protocol.InProgress, "Compacting", "", Tokens(body.TokensBefore)+" tokens")
	default:
		rows = l.Item(item)
	}
	if output = strings.Trim(output, "\r\n"); output == "" {
		return rows
	}
	lines := strings.Split(output, "\n")
	if _, ok := item.(protocol.Reasoning); ok {
		last := text.Style{Colour: text.Muted, Italic: true}.Of(strings.ReplaceAll(lines[len(lines)-1], "**", ""))
		return text.Tail(text.Row(last).Wrap(l.Width, text.Spaces(2)), 2)
	}
	for _, line := range lines[max(len(lines)-outputTail, 0):] {
		rows = append(rows, l.folded(line, 1)...)
	}
	return rows
}

// Edit gives each file of an edit, with its diff if that is wanted and the edit was made.
func (l Look) Edit(edit protocol.FileChange, diffs bool) (lines []text.Line) {
	const mostDiffs = 8
	if len(edit.Changes) == 0 {
		lines = l.action(edit.Status, "Edit", "", "")
	}
	for i, change := range edit.Changes {
		verbs := map[string][3]string{"add": {"Created", "Creating", "create"}, "delete": {"Deleted", "Deleting", "delete"}}[change.Kind.Type]
		verb := cmp.Or(verbs[1], "Editing")
		switch edit.Status {
		case protocol.Completed:
			verb = cmp.Or(verbs[0], "Edited")
		case protocol.Failed, protocol.Declined:
			verb = "Did not " + cmp.Or(verbs[2], "edit")
		}
		shown := diffs && (l.Whole || edit.Status == protocol.Completed && change.Kind.Type != "delete" && i < mostDiffs)
		if edit.Status != protocol.Completed && !shown {
			change.Diff = ""
		}
		if shown && i > 0 {
			lines = append(lines, text.Line{})
		}
		head := l.File(change).After(text.Default.Bold(verb + " "))
		if edit.Agent != "" {
			head = head.After(text.Magenta.Of(edit.Agent + ": "))
		}
		lines = append(lines, head.Wrap(l.Width, bullet(edit.Status))...)
		if shown {
			lines = append(lines, l.Diff(change)...)
		}
	}
	return append(lines, l.outcome(edit.Outcome)...)
}

func (l Look) tool(use protocol.ToolUse) []text.Line {
	if use.Tool == "update_plan" && use.Status != protocol.Failed {
		var plan protocol.PlanUpdated
		if use.Status != protocol.Completed || json.Unmarshal(use.Arguments, &plan) != nil {
			return nil
		}
		for i, step := range plan.Plan {
			plan.Plan[i].Status = strings.Replace(step.Status, "in_progress", "inProgress", 1)
		}
		return l.Plan(plan)
	}
	var below []text.Line
	switch use.Tool {
	case "review":
		// A review has items of its own.
		if use.Status == protocol.Completed || use.Status == protocol.InProgress {
			return nil
		}
	case "request_user_input":
		if len(use.Answers) > 0 {
			return l.interview(use)
		}
	case "propose_plan":
		// Its question goes when it is answered, and the plan must stay to be read.
		var proposed struct{ Plan string }
		if use.Status != protocol.InProgress && json.Unmarshal(use.Arguments, &proposed) == nil && proposed.Plan != "" {
			below = append([]text.Line{{}}, l.Subject(protocol.Approval{Text: proposed.Plan})...)
		}
	case "memory_save":
		return l.memory(use)
	case "create_goal", "update_goal":
		// The goal's own lines have said it.
		if use.Status == protocol.Completed && !l.Whole {
			return nil
		}
	case "run_workflow", "save_workflow":
		// So have those of a run, and without a name this would add nothing.
		if use.Tool == "run_workflow" && use.Subject == "" && use.Status == protocol.Completed && !l.Whole {
			return nil
		}
		use.Summary = "" // it is a run's id, for the model
	}
	return slices.Concat(l.action(use.Status, cmp.Or(use.Verb, use.Tool), use.Subject, use.Summary), l.outcome(use.Outcome), below)
}

// interview gives each question with its answer.
func (l Look) interview(use protocol.ToolUse) []text.Line {
	var asked struct{ Questions []protocol.Question }
	_ = json.Unmarshal(use.Arguments, &asked) // without its question, an answer is left out
	lines := l.action(use.Status, "Asked you", "", "")
	for i, question := range asked.Questions[:min(len(asked.Questions), len(use.Answers))] {
		lines = slices.Concat(lines, l.Aside(question.Question), text.Hang(text.Lines(use.Answers[i], text.Style{}), l.Width, text.Accent.Of("  › ")))
	}
	return lines
}
