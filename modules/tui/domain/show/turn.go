package show

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/domain/markdown"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// Ending closes a turn with its cost and the files that it changed.
func (l Look) Ending(turn protocol.Turn) (lines []text.Line) {
	mark, word := text.Green.Of("✓ "), text.Muted.Of("Done")
	switch turn.Status {
	case protocol.TurnInProgress:
		return nil
	case protocol.TurnInterrupted:
		mark, word = text.Yellow.Of("■ "), text.Yellow.Of("Interrupted")
	case protocol.TurnFailed:
		mark, word = text.Spaces(2), text.Muted.Of("Failed")
		if turn.Error != nil {
			lines = l.Failure(turn.Error.Message)
		}
		if lines != nil && turn.Usage.TotalTokens == 0 && len(turn.Files) == 0 {
			return lines
		}
	default:
		if turn.Usage.TotalTokens == 0 && len(turn.Files) == 0 {
			return nil
		}
	}
	parts := []text.Span{word, text.Muted.Of(Elapsed(time.Duration(turn.DurationMs) * time.Millisecond))}
	if turn.Usage.TotalTokens > 0 {
		parts = append(parts, text.Muted.Of(Tokens(turn.Usage.TotalTokens)+" tokens"), text.Muted.Of(Cost(turn.Usage.Cost)))
	}
	if len(turn.Files) > 0 {
		parts = append(parts, text.Muted.Of(Count(len(turn.Files), "file")+" changed"))
	}
	if check := turn.Architecture; check != nil && len(check.Violations) > 0 {
		parts = append(parts, text.Red.Of(Count(len(check.Violations), "violation")+" left"))
	}
	summary := l.Hints(parts...)
	summary[0] = summary[0].Slice(2, len(summary[0].String())).After(mark)
	return slices.Concat(lines, summary, l.Files(turn.Files))
}

// Subject is exactly what an approval is about, with nothing left out.
func (l Look) Subject(approval protocol.Approval) (lines []text.Line) {
	l.Whole = true
	prompt := text.Muted.Of("  $ ")
	for _, line := range markdown.Code(approval.Command, "bash") {
		lines, prompt = append(lines, text.Filled(line.Break(l.Width, prompt), text.Band)...), text.Spaces(4)
	}
	if approval.Cwd != "" && approval.Cwd != l.Cwd {
		lines = append(lines, l.Aside("in "+l.Path(approval.Cwd))...)
	}
	for i, change := range approval.Changes {
		if i > 0 {
			lines = append(lines, text.Line{})
		}
		lines = append(lines, l.Change(change)...)
	}
	if approval.Host != "" {
		lines = append(lines, text.Row(text.Accent.Of(approval.Host)).Break(l.Width, text.Spaces(2))...)
	}
	return append(lines, text.BreakAll(markdown.Render(approval.Text, l.Width-2), l.Width, text.Spaces(2))...)
}

// Undo lists what an undo or a redo does, and what it leaves.
func (l Look) Undo(undo protocol.Undo) []text.Line {
	lines := l.Files(undo.Changes)
	for _, path := range undo.Kept {
		lines = append(lines, l.Aside(l.Path(path)+" stays: it was edited afterwards.")...)
	}
	for _, note := range undo.Notes {
		lines = append(lines, l.Aside("Note: "+note)...)
	}
	return lines
}

// Context shows what fills the model's window.
func (l Look) Context(context protocol.Context) []text.Line {
	total, widest := 0, 0
	for _, section := range context.Sections {
		total, widest = total+section.Tokens, max(widest, text.Width(section.Name))
	}
	widest = min(widest, l.Width/2)
	state := "about " + Tokens(ContextSize(context)) + " tokens"
	if window := context.TokenUsage.ModelContextWindow; window > 0 {
		state = fmt.Sprintf("about %s of %s tokens", Tokens(ContextSize(context)), Tokens(window))
	}
	lines := l.Heading("Context", state)
	for _, section := range context.Sections {
		line := text.Row(text.Spaces(2), text.Default.Of(section.Name)).Clip(widest + 2).Pad(widest + 2).With(text.Default.Of(fmt.Sprintf("%7s  ", Tokens(section.Tokens))))
		lines = append(lines, line.With(bar(section.Tokens, max(total, 1), max(min(l.Width-line.Width(), 24), 0), text.Accent)...))
	}
	return lines
}

// ContextSize is the thread's own count, or before its first reply the sum of the estimates.
func ContextSize(context protocol.Context) int {
	total := 0
	for _, section := range context.Sections {
		total += section.Tokens
	}
	return cmp.Or(context.TokenUsage.ContextTokens, total)
}

// Export gives a thread as Markdown.
func Export(thread protocol.Thread) string {
	var all strings.Builder
	fenced := func(language, body string) {
		fence := "```"
		for strings.Contains(body, fence) {
			fence += "`"
		}
		fmt.Fprintf(&all, "%s%s\n%s\n%[1]s\n\n", fence, language, strings.TrimRight(body, "\n"))
	}
	fmt.Fprintf(&all, "# %s\n\nThread %s, with %s, in %s\n\n", Title(thread), thread.ID, thread.Model, thread.Cwd)
	look := Look{Width: 120, Cwd: thread.Cwd, Whole: true, Plain: true}
	for _, turn := range thread.Turns {
		for _, item := range turn.Items {
			switch body := item.Body.(type) {
			case protocol.UserMessage:
				fmt.Fprintf(&all, "## User\n\n%s\n\n## Lintel\n\n", Words(body.Content))
			case protocol.AgentMessage:
				if !body.Abandoned {
					all.WriteString(body.Text + "\n\n")
				}
			case protocol.Reasoning:
			default:
				var plain strings.Builder
				for _, line := range look.Item(body) {
					plain.WriteString(line.String() + "\n")
				}
				if plain.Len() > 0 {
					fenced("text", plain.String())
				}
			}
		}
	}
	return all.String()
}

// Title names a thread on one line.
func Title(thread protocol.Thread) string {
	for _, title := range []string{thread.Name, thread.Preview} {
		if title = text.OneLine(title); title != "" {
			return title
		}
	}
	return "(no message yet)"
}
