package domain

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"
)

// pattern reports whether the entry declares a module for each folder that its roots match.
func (m *Module) pattern() bool { return strings.Contains(m.ID, "*") }

// siblings holds the modules that patterns have yielded. They are made when a folder is first asked
// about, so that one that an edit is about to create has its rules already.
type siblings struct {
	mu   sync.Mutex
	made map[sibling]*Module
}

type sibling struct {
	of   *Module
	name string
}

// rootedAt returns the module that has exactly this root, or nil. A root that is spelt out beats a pattern.
func (p *Policy) rootedAt(dir string) *Module {
	if m := p.byRoot[dir]; m != nil || dir == "." {
		return m
	}
	key := sibling{p.byParent[path.Dir(dir)], path.Base(dir)}
	if key.of == nil {
		return nil
	}
	p.siblings.mu.Lock()
	defer p.siblings.mu.Unlock()
	if p.siblings.made[key] == nil {
		fill := func(patterns []string) (names []string) {
			for _, pattern := range patterns {
				names = append(names, strings.Replace(pattern, "*", key.name, 1))
			}
			return names
		}
		m := *key.of
		m.ID, m.Roots, m.PublicEntrypoints = fill([]string{m.ID})[0], fill(m.Roots), fill(m.PublicEntrypoints)
		m.declaredBy = key.of
		p.siblings.made[key] = &m
	}
	return p.siblings.made[key]
}

// Modules lists the modules in the policy's order, with the siblings that have files in place of each pattern.
func (t *Tree) Modules() []*Module {
	yielded := map[*Module][]*Module{}
	for _, f := range t.files {
		if m := f.Place.Module; m != nil && m.declaredBy != nil && !slices.Contains(yielded[m.declaredBy], m) {
			yielded[m.declaredBy] = append(yielded[m.declaredBy], m)
		}
	}
	var modules []*Module
	for _, m := range t.policy.Modules {
		if !m.pattern() {
			modules = append(modules, m)
		}
		modules = append(modules, slices.SortedFunc(slices.Values(yielded[m]), byID)...)
	}
	return modules
}

func byID(a, b *Module) int { return cmp.Compare(a.ID, b.ID) }

// names reports whether pattern, in which one * stands for any text, matches id.
func names(pattern, id string) bool {
	before, after, wild := strings.Cut(pattern, "*")
	rest, ok := strings.CutPrefix(id, before)
	return pattern == id || wild && ok && strings.HasSuffix(rest, after)
}

// declares reports whether other is this entry of the policy, or one of the siblings that it yields.
func (m *Module) declares(other *Module) bool {
	return other != nil && (other == m || other.declaredBy == m)
}
