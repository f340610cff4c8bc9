package adapters

import (
	"bufio"
	_ "embed"
	"fmt"
	"html/template"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/tools/archcheck/domain"
)

//go:embed report.html
var reportPage string

// findingList is one kind of finding under its heading.
type findingList struct {
	Title    string
	Findings []protocol.Violation
	Fails    bool
}

func findingLists(a protocol.Architecture) []findingList {
	return slices.DeleteFunc([]findingList{{"Violations", a.Violations, true}, {"Stale baseline entries", a.Stale, true}, {"Baselined", a.Baselined, false}},
		func(list findingList) bool { return len(list.Findings) == 0 })
}

// cappedRules lists the rules under which some module has headroom.
func cappedRules(a protocol.Architecture) []string {
	var ids []string
	for _, rule := range domain.Rules() {
		if slices.ContainsFunc(a.Modules, func(m protocol.ArchitectureModule) bool { return headroom(m, rule.ID) != nil }) {
			ids = append(ids, rule.ID)
		}
	}
	return ids
}

func headroom(m protocol.ArchitectureModule, rule string) *protocol.Headroom {
	if i := slices.IndexFunc(m.Headroom, func(h protocol.Headroom) bool { return h.Rule == rule }); i >= 0 {
		return &m.Headroom[i]
	}
	return nil
}

func writeMarkdown(out *bufio.Writer, a protocol.Architecture) error {
	text := func(s string) string { return escaped(s, " -./,:;()'\"=+?", "&#%d;") }
	fmt.Fprintf(out, "# Architecture of %s\n\n%s; %s, %d baselined, %d stale.\n\n", text(filepath.Base(a.Root)),
		counted(len(a.Modules), "module"), counted(len(a.Violations), "violation"), len(a.Baselined), len(a.Stale))
	for _, note := range a.Notes {
		fmt.Fprintf(out, "> %s\n\n", text(note))
	}
	fmt.Fprintln(out, "```mermaid")
	if err := writeMermaid(out, a); err != nil {
		return err
	}
	rules := cappedRules(a)
	columns := slices.Concat([]string{"Module", "Files", "Lines"}, rules, []string{"Violations", "Baselined"})
	fmt.Fprintf(out, "```\n\n## Modules\n\n| %s |\n|---|%s\n", strings.Join(columns, " | "), strings.Repeat("--:|", len(columns)-1))
	for _, m := range a.Modules {
		fmt.Fprintf(out, "| %s | %d | %d |", text(m.ID), m.Files, m.Lines)
		for _, rule := range rules {
			if h := headroom(m, rule); h != nil {
				fmt.Fprintf(out, " %d of %d", h.Size, h.Cap)
			}
			fmt.Fprint(out, " |")
		}
		fmt.Fprintf(out, " %d | %d |\n", m.Violations, m.Baselined)
	}
	for _, list := range findingLists(a) {
		fmt.Fprintf(out, "\n## %s\n\n", list.Title)
		for _, v := range list.Findings {
			fmt.Fprintf(out, "- %s:%d: **%s**: %s\n", text(v.File), v.Line, text(v.Rule), text(v.Message))
			if list.Fails {
				fmt.Fprintf(out, "  - Fix: %s\n", text(v.Fix))
			}
		}
	}
	return nil
}

func writeHTML(out *bufio.Writer, a protocol.Architecture) error {
	page, err := template.New("report").Funcs(template.FuncMap{
		"headroom": headroom, "counted": counted, "trouble": trouble,
		"percent": func(h *protocol.Headroom) int { return min(100, 100*h.Size/h.Cap) },
	}).Parse(reportPage)
	if err != nil {
		return err
	}
	return page.Execute(out, struct {
		protocol.Architecture
		Name    string
		Rules   []string
		Lists   []findingList
		Drawing domain.Drawing
	}{a, filepath.Base(a.Root), cappedRules(a), findingLists(a), domain.Draw(a)})
}
