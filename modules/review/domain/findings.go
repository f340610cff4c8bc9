package domain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
)

// maxSource bounds the quoted line, in bytes.
const maxSource = 300

// Place checks a finding's line against the text of its file. If the line that the reviewer quoted stands
// elsewhere, the finding moves to the nearest such line.
func Place(finding protocol.Finding, text string) protocol.Finding {
	lines := slices.Collect(strings.Lines(strings.TrimPrefix(text, "\ufeff")))
	squeeze := func(line string) string { return strings.Join(strings.Fields(line), " ") }
	first, _, _ := strings.Cut(strings.TrimSpace(finding.Source), "\n")
	quote, found := squeeze(first), 0
	distance := func(n int) int { return max(n-finding.Line, finding.Line-n) }
	for i, line := range lines {
		if quote != "" && strings.Contains(squeeze(line), quote) && (found == 0 || distance(i+1) < distance(found)) {
			found = i + 1
		}
	}
	if finding.Line, finding.Source = cmp.Or(found, finding.Line), ""; finding.Line < 1 || finding.Line > len(lines) {
		finding.Line = 0
		return finding
	}
	source := strings.TrimSpace(lines[finding.Line-1])
	finding.Source = strings.ToValidUTF8(source[:min(len(source), maxSource)], "")
	return finding
}

// Rank puts the most urgent findings first, and those whose place does not exist last.
func Rank(findings []protocol.Finding) {
	slices.SortStableFunc(findings, func(a, b protocol.Finding) int {
		return cmp.Or(min(b.Line, 1)-min(a.Line, 1), a.Priority-b.Priority)
	})
}

// Text shows a review as Markdown that reads well as it is.
func Text(review protocol.Review, change Change) string {
	parts := []string{"Review of " + change.Subject, review.Summary}
	for _, f := range review.Findings {
		place := fmt.Sprintf("%s:%d", f.File, f.Line)
		if f.Line == 0 {
			place = f.File + " (no such place)"
		}
		parts = append(parts, fmt.Sprintf("[P%d] %s: %s", f.Priority, place, f.Title))
		if f.Source != "" {
			parts = append(parts, "    "+f.Source)
		}
		parts = append(parts, f.Body)
	}
	if len(review.Findings) == 0 && len(change.Files) > 0 {
		parts = append(parts, "No findings.")
	}
	if len(change.Secret) > 0 {
		parts = append(parts, "Not shown to the reviewer, since they hold secrets: "+strings.Join(change.Secret, ", "))
	}
	if lines := effects(review.Architecture); len(lines) > 0 {
		parts = append(parts, "Architecture:\n"+strings.Join(lines, "\n"))
	} else if review.Architecture != nil {
		parts = append(parts, "Architecture: no effect.")
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

func effects(change *protocol.ArchitectureChange) (lines []string) {
	if change == nil {
		return nil
	}
	add := func(format string, args ...any) { lines = append(lines, "- "+fmt.Sprintf(format, args...)) }
	for _, v := range change.Loosened {
		add("loosened: %s:%d: %s", v.File, v.Line, v.Message)
	}
	for _, v := range change.Violations {
		add("new violation: %s:%d: %s: %s", v.File, v.Line, v.Rule, v.Message)
	}
	for _, edge := range change.AddedEdges {
		add("new edge: %s -> %s at %s:%d%s", edge.From, edge.To, edge.File, edge.Line, map[bool]string{false: ", which the policy forbids"}[edge.Allowed])
	}
	for _, edge := range change.RemovedEdges {
		add("removed edge: %s -> %s", edge.From, edge.To)
	}
	for _, contract := range change.Contracts {
		text := strings.Join(contract.Files, ", ")
		if len(contract.Added) > 0 {
			text += "; adds " + strings.Join(contract.Added, ", ")
		}
		if len(contract.Removed) > 0 {
			text += "; removes " + strings.Join(contract.Removed, ", ")
		}
		add("contract of %s: %s", contract.Module, text)
	}
	for _, reason := range change.Unchecked {
		add("not checked: %s", reason)
	}
	return lines
}
