package domain

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
)

// Outline is a map of the modules in at most budget bytes. It drops detail before it drops modules.
func (p *Policy) Outline(budget int) string {
	var full, short []string
	size := 0
	for _, m := range p.Modules {
		line := m.ID + " (" + strings.Join(m.Roots, ", ") + ")"
		short = append(short, line)
		line += " -> " + m.allowance()
		full, size = append(full, line), size+len(line)+3
	}
	head := "Modules, as id (folders) -> what it may import:"
	if len(head)+size >= budget {
		head, full = "Modules, as id (folders):", short
	}
	return fit(budget, []part{{head, full}})
}

func (m *Module) allowance() string {
	if m.CompositionRoot {
		return "any module"
	}
	return cmp.Or(strings.Join(m.Requires, ", "), "no other module")
}

// Find returns the module with this id, or else the one that owns this path.
func (t *Tree) Find(name string) (*Module, error) {
	var ids []string
	for _, m := range t.Modules() {
		if ids = append(ids, m.ID); m.ID == name {
			return m, nil
		}
	}
	if dir := path.Clean(name); fs.ValidPath(dir) {
		// A root of "." owns every name, so a single word must be a real file or folder.
		known := strings.Contains(dir, "/") || slices.ContainsFunc(t.Files(), func(f *File) bool { _, ok := within(f.Path, dir); return ok })
		if m := t.policy.Place(dir).Module; m != nil && known {
			return m, nil
		}
	}
	return nil, protocol.Errorf(protocol.CodeInvalid, "%q is neither a module nor a path in one; %s", name, suggest(name, ids, "the modules are "+strings.Join(ids, ", ")))
}

// Briefing says in at most budget bytes what to know before editing m. a describes the tree.
func (t *Tree) Briefing(m *Module, a protocol.Architecture, surfaces []Surface, budget int) string {
	var users, contracts, members, room, findings []string
	for _, e := range a.Edges {
		if e.To == m.ID {
			users = append(users, e.From)
		}
	}
	for _, other := range a.Modules {
		if other.ID == m.ID {
			for _, h := range other.Headroom {
				room = append(room, strings.TrimSpace(fmt.Sprintf("%s: %d of %d %s", h.Rule, h.Size, h.Cap, h.File)))
			}
		} else if m.requires(other.ID) {
			contracts = append(contracts, other.ID+": "+cmp.Or(strings.Join(other.Entrypoints, ", "), "any package under "+strings.Join(other.Roots, ", ")))
		}
	}
	for _, s := range surfaces {
		for _, member := range s.Members {
			if s.Module == m.ID {
				members = append(members, fmt.Sprintf("%s (%s:%d)", member.Name, member.File, member.Line))
			}
		}
	}
	circles := 0
	for i, v := range slices.Concat(a.Violations, a.Baselined) {
		line := fmt.Sprintf("%s:%d: %s: %s", v.File, v.Line, v.Rule, v.Message)
		switch {
		case v.Module != m.ID:
		case i < len(a.Violations):
			findings = append(findings, line)
		case v.Rule == cycle.ID:
			circles++
		case v.Size > 0:
			findings = append(findings, line+" (baselined: it may shrink but not grow)")
		default:
			findings = append(findings, line+" (baselined)")
		}
	}
	if circles > 0 {
		findings = append(findings, fmt.Sprintf("cycle: %d of its dependencies, baselined", circles))
	}
	return fit(budget, []part{
		{"Module " + m.ID, t.policy.terms(m)},
		{"Nearest to each cap:", room},
		{"What it may import of other modules:", contracts},
		{"Its entrypoints, which are all that others may import:", m.PublicEntrypoints},
		{"Its entrypoints' public methods:", members},
		{"Imported by:", users},
		{"Violations:", findings},
		{"Notes:", a.Notes},
	})
}

// terms puts the module's entry in the policy into words.
func (p *Policy) terms(m *Module) []string {
	var n notes
	n.when(true, "Folders: %s", strings.Join(m.Roots, ", "))
	n.when(m.Owner != "", "Owner: %s", m.Owner)
	n.when(!p.checks(m), "It is not managed, so only other modules' entrypoints bind it.")
	n.when(true, "May import: %s", m.allowance())
	n.when(len(m.PublicEntrypoints) == 0, "Others may import any of its packages.")
	var layers []string
	for _, name := range m.layerNames() {
		text := name + " in " + m.Layers[name] + "/"
		if slices.Contains(p.Global.DomainIO.Layers, name) {
			text += " (no file, process, network or environment access)"
		}
		if m.Layers[name] != "" {
			layers = append(layers, text)
		}
	}
	n.when(len(layers) > 0, "Layers, each importing only earlier ones and contracts: %s", strings.Join(layers, ", "))
	n.when(m.ThirdParty != nil, "Third-party imports: %s", listOrNone(m.ThirdParty))
	for _, layer := range slices.Sorted(maps.Keys(m.LayerThirdParty)) {
		n.when(true, "Third-party imports in %s: %s", layer, listOrNone(m.LayerThirdParty[layer]))
	}
	n.when(p.Global.Tests.CompositionRoot, "Tests may import anything.")
	return n
}

func listOrNone(list []string) string { return cmp.Or(strings.Join(list, ", "), "none") }

// part is a list under a heading.
type part struct {
	head  string
	items []string
}

// fit gives the first part all the room that it wants. The others take turns, an item at a time,
// so that one long list does not crowd out the rest.
func fit(budget int, parts []part) string {
	const more = len("- and 99999 more\n")
	shown := make([]int, len(parts))
	take := func(i int) bool {
		p := parts[i]
		if shown[i] == len(p.items) {
			return false
		}
		cost := len(plaintext.InertLine(p.items[shown[i]])) + len("- \n")
		if shown[i] == 0 {
			cost += len(plaintext.InertLine(p.head)) + len("\n") + more
		}
		if shown[i] == len(p.items)-1 {
			cost -= more
		}
		if cost > budget {
			return false
		}
		budget -= cost
		shown[i]++
		return true
	}
	for take(0) {
	}
	for grew := true; grew; {
		grew = false
		for i := range parts {
			grew = take(i) || grew
		}
	}
	var out strings.Builder
	for i, p := range parts {
		if shown[i] == 0 {
			continue
		}
		out.WriteString(plaintext.InertLine(p.head) + "\n")
		for _, item := range p.items[:shown[i]] {
			out.WriteString("- " + plaintext.InertLine(item) + "\n")
		}
		if left := len(p.items) - shown[i]; left > 0 {
			fmt.Fprintf(&out, "- and %d more\n", left)
		}
	}
	return out.String()
}
