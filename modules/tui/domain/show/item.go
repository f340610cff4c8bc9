package show

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// Item gives the lines of an item, finished or not.
func (l Look) Item(item protocol.ItemBody) []text.Line {
	switch body := item.(type) {
	case protocol.UserMessage:
		return l.User(body.Content)
	case protocol.AgentMessage:
		if body.Abandoned {
			return append(l.markdown(body.Text), l.Abandoned()...)
		}
		return l.markdown(body.Text)
	case protocol.Reasoning:
		return l.reasoning(strings.Join(body.Content, "\n\n"))
	case protocol.CommandExecution:
		return l.command(body)
	case protocol.FileChange:
		return l.Edit(body, true)
	case protocol.ToolUse:
		return l.tool(body)
	case protocol.WebSearch:
		return l.action(protocol.Completed, "Searched the web", body.Query, "")
	case protocol.ContextCompaction:
		if body.TokensAfter == 0 {
			return l.action(protocol.Failed, "Did not compact", "", "")
		}
		verb := map[bool]string{false: "Compacted", true: "Dropped old output"}[body.Kind == "micro"]
		return l.action(protocol.Completed, verb, "", Tokens(body.TokensBefore)+" → "+Tokens(body.TokensAfter)+" tokens")
	case protocol.ArchitectureCheck:
		return l.check(body)
	case protocol.Restore:
		return append(l.Note(map[bool]string{false: "Undone.", true: "Redone."}[body.Redo]), l.Files(body.Changes)...)
	}
	return l.extension(item)
}

// unknown shows an item of a type that has no look of its own.
func (l Look) unknown(item protocol.ItemBody) []text.Line {
	name := "item"
	for kind, member := range protocol.ItemTypes {
		if reflect.TypeOf(member) == reflect.TypeOf(item) {
			name = kind
		}
	}
	fields, _ := json.Marshal(item) // items come from JSON or go to it
	return append(l.action(protocol.Completed, name, "", ""), l.Output(string(fields))...)
}

// Abandoned follows text from an attempt that broke off.
func (l Look) Abandoned() []text.Line {
	return text.Row(text.Yellow.Of("Abandoned: the model will not see the text above.")).Wrap(l.Width, text.Yellow.Of("⨯ "))
}

// Words gives the text of a message.
func Words(input []protocol.Input) string {
	var texts []string
	for _, piece := range input {
		if piece.Type == protocol.InputText {
			texts = append(texts, piece.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// User is what the user sent.
func (l Look) User(input []protocol.Input) []text.Line {
	const most = 14
	words := strings.Trim(Words(input), "\n")
	rows := text.Hang(text.Lines(words, text.Style{Bold: true}), l.Width, text.Accent.Bold("› "))
	if len(rows) > most && !l.Whole {
		rows = append(append(rows[:most-5:most-5], l.Aside("… "+Count(len(rows)-most+2, "more line"))...), text.Tail(rows, 3)...)
	}
	images := 0
	for _, piece := range input {
		if piece.Type != protocol.InputText {
			images++
		}
	}
	if images > strings.Count(words, "[Image ") {
		rows = append(rows, l.Aside("with "+Count(images, "image"))...)
	}
	return text.Filled(rows, text.Band)
}

func (l Look) reasoning(thought string) []text.Line {
	quiet := text.Style{Colour: text.Muted, Italic: true}
	thought = strings.TrimSpace(strings.ReplaceAll(thought, "**", ""))
	if l.Whole {
		return text.Hang(text.Lines(thought, quiet), l.Width, text.Muted.Of("▾ "))
	}
	if thought == "" {
		return nil
	}
	first, _, _ := strings.Cut(thought, "\n")
	return []text.Line{text.Row(text.Muted.Of("▸ "), quiet.Of(first)).Clip(l.Width)}
}

// Plan is the model's list of steps.
func (l Look) Plan(plan protocol.PlanUpdated) []text.Line {
	var steps []text.Line
	done := 0
	for _, step := range plan.Plan {
		mark, style := text.Muted.Of("  ○ "), text.Style{}
		switch step.Status {
		case "completed":
			mark, style, done = text.Green.Of("  ✓ "), text.Style{Colour: text.Muted}, done+1
		case "inProgress":
			mark, style = text.Accent.Of("  ● "), text.Style{Colour: text.Accent}
		}
		steps = append(steps, text.Row(style.Of(text.OneLine(step.Step))).Wrap(l.Width, mark)...)
	}
	lines := l.Heading("Plan", fmt.Sprintf("%d of %d done", done, len(plan.Plan)))
	return append(append(lines, l.Aside(plan.Explanation)...), steps...)
}

// Unfinished reports whether an item that was read from a running turn is still open. A message does
// not say so, and is taken to be if it is the turn's last item.
func Unfinished(item protocol.ItemBody, last bool) bool {
	switch item.(type) {
	case protocol.AgentMessage, protocol.Reasoning:
		return last
	}
	status := reflect.ValueOf(item).FieldByName("Status")
	return status.Kind() == reflect.String && status.String() == string(protocol.InProgress)
}
