package show

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/tui/domain/markdown"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// Violations gives the rule, the place and the fix of each.
func (l Look) Violations(violations []protocol.Violation) (lines []text.Line) {
	const most = 5
	for i, v := range violations {
		if i > 0 {
			lines = append(lines, text.Line{})
		}
		if i == most && !l.Whole {
			return append(lines, l.Aside(fmt.Sprintf("… and %d more", len(violations)-most))...)
		}
		lines = slices.Concat(lines,
			text.Row(text.Yellow.Of(v.Rule), text.Default.Of(": "+text.OneLine(v.Message))).Wrap(l.Width, text.Muted.Of("  rule   ")),
			text.Row(text.Accent.Of(fmt.Sprintf("%s:%d", v.File, v.Line))).Wrap(l.Width, text.Muted.Of("  place  ")),
			text.BreakAll(text.Lines(strings.TrimSpace(v.Source), text.Style{Colour: text.Muted}), l.Width, text.Spaces(9)),
			text.Hang(text.Lines(v.Fix, text.Style{}), l.Width, text.Muted.Of("  fix    ")))
	}
	return lines
}

func (l Look) check(check protocol.ArchitectureCheck) (lines []text.Line) {
	if n := len(check.Violations); n > 0 {
		lines = append(l.action(protocol.Failed, "Architecture", Count(n, "new violation"), ""), l.Violations(check.Violations)...)
	}
	if len(check.Unapproved) > 0 {
		lines = append(lines, l.Warning("Changed without your yes, so the earlier rules hold: "+strings.Join(check.Unapproved, ", "))...)
	}
	if check.Unchecked != "" {
		lines = append(lines, l.Warning("The architecture was not fully checked: "+check.Unchecked)...)
	}
	if check.Pruned > 0 {
		lines = append(lines, l.action(protocol.Completed, "Architecture", Count(check.Pruned, "old violation")+" mended", "the baseline is tighter")...)
	}
	return lines
}

// Architecture lists the modules, how near each comes to its caps, and what breaks the policy.
func (l Look) Architecture(a protocol.Architecture) []text.Line {
	caps := []struct{ rule, heading string }{{"max-file-lines", "Longest file"}, {"max-contract-lines", "Contract"}, {"max-public-methods", "Methods"}}
	caps = slices.DeleteFunc(caps, func(c struct{ rule, heading string }) bool {
		return !slices.ContainsFunc(a.Modules, func(m protocol.ArchitectureModule) bool { return headroom(m, c.rule).Cap > 0 })
	})
	rows, right := [][]text.Line{{text.Row(text.Default.Bold("Module"))}}, []bool{false}
	narrow := l.Width < 64
	for _, c := range caps {
		if narrow {
			c.heading = strings.Replace(c.heading, "Longest file", "File", 1)
		}
		rows[0], right = append(rows[0], text.Row(text.Default.Bold(c.heading))), append(right, true)
	}
	if !narrow {
		rows[0], right = append(rows[0], text.Row(text.Default.Bold("Imports"))), append(right, false)
	}
	for _, m := range a.Modules {
		row := []text.Line{text.Row(text.Accent.Of(m.ID))}
		if m.Violations > 0 {
			row[0] = text.Row(text.Red.Of(m.ID + " ✗"))
		}
		for _, c := range caps {
			row = append(row, gauge(headroom(m, c.rule), m.Violations > 0, !narrow && c.rule == "max-file-lines"))
		}
		rows = append(rows, append(row, imports(a, m)))
	}
	state := Count(len(a.Modules), "module") + " · " + Count(len(a.Violations), "violation")
	if len(a.Baselined) > 0 {
		state += fmt.Sprintf(" · %d in the baseline", len(a.Baselined))
	}
	lines := append(l.Heading("Architecture", state), text.Line{})
	for _, line := range markdown.Table(rows, right, l.Width-2) {
		lines = append(lines, line.After(text.Spaces(2)))
	}
	if key := l.legend(a, !narrow); len(key) > 0 {
		lines = append(append(lines, text.Line{}), key...)
	}
	if len(a.Violations) > 0 {
		lines = append(append(lines, text.Line{}), l.Violations(a.Violations)...)
	}
	return append(lines, l.Aside(strings.Join(a.Notes, "\n"))...)
}

// legend explains the marks that the table has, and what the baseline holds.
func (l Look) legend(a protocol.Architecture, withImports bool) []text.Line {
	var marks []text.Span
	explain := func(used bool, words string) {
		if used {
			marks = append(marks, text.Muted.Of(words))
		}
	}
	explain(slices.ContainsFunc(a.Modules, func(m protocol.ArchitectureModule) bool { return m.Violations > 0 }), "✗ fails the check")
	explain(withImports && slices.ContainsFunc(a.Edges, func(e protocol.ModuleEdge) bool { return !e.Allowed }), "! not in the policy")
	explain(withImports && slices.ContainsFunc(a.Edges, func(e protocol.ModuleEdge) bool { return e.Cyclic }), "↻ part of a cycle")
	if len(a.Baselined) == 0 {
		return l.Hints(marks...)
	}
	counts := map[string]int{}
	for _, v := range a.Baselined {
		counts[v.Rule]++
	}
	var rules []text.Span
	for _, rule := range slices.Sorted(maps.Keys(counts)) {
		rules = append(rules, text.Muted.Of(fmt.Sprintf("%d %s", counts[rule], rule)))
	}
	return slices.Concat(l.Hints(marks...), l.Aside("The baseline accepts these, as long as they do not grow:"), l.Hints(rules...))
}

func headroom(m protocol.ArchitectureModule, rule string) protocol.Headroom {
	if i := slices.IndexFunc(m.Headroom, func(h protocol.Headroom) bool { return h.Rule == rule }); i >= 0 {
		return m.Headroom[i]
	}
	return protocol.Headroom{}
}

// gauge and imports keep red for a module that fails the check.
func gauge(room protocol.Headroom, failing, withBar bool) text.Line {
	if room.Cap == 0 {
		return text.Row(text.Muted.Of("–"))
	}
	colour := text.Green
	if room.Size > room.Cap && failing {
		colour = text.Red
	} else if room.Size*10 >= room.Cap*8 {
		colour = text.Yellow
	}
	line := text.Row(colour.Of(fmt.Sprint(room.Size)), text.Muted.Of(fmt.Sprintf("/%d", room.Cap)))
	if withBar {
		return line.With(text.Spaces(1)).With(bar(room.Size, room.Cap, 6, colour)...)
	}
	return line
}

func bar(part, whole, cells int, colour text.Colour) []text.Span {
	full := min((part*cells+whole-1)/whole, cells)
	return []text.Span{colour.Of(strings.Repeat("━", full)), text.Muted.Of(strings.Repeat("─", cells-full))}
}

func imports(a protocol.Architecture, module protocol.ArchitectureModule) (line text.Line) {
	for _, edge := range a.Edges {
		if edge.From != module.ID {
			continue
		}
		if len(line.Spans) > 0 {
			line = line.With(text.Muted.Of(", "))
		}
		mark := map[bool]string{false: "!"}[edge.Allowed] + map[bool]string{true: "↻"}[edge.Cyclic]
		colour := text.Muted
		if mark != "" && module.Violations > 0 {
			colour = text.Red
		}
		line = line.With(colour.Of(edge.To + mark))
	}
	return line
}
