package domain

import (
	"iter"
	"maps"
	"path"
	"slices"
	"strings"
)

// Tree is a repository as the rules see it. Replacing a file costs only as much as that file's
// imports, which is what lets the gate try an edit and take it back.
type Tree struct {
	policy  *Policy
	goMods  GoMods
	files   map[string]*File
	edges   map[edge]map[*File]Mention // the first import by which each file makes the edge
	targets map[importKey]*Place       // nil for what no module owns
}

type edge struct{ from, to *Module }

type importKey struct {
	from *GoMod
	path string
}

// NewTree indexes the files, which must have been parsed under the same policy.
func NewTree(policy *Policy, goMods GoMods, files []*File) *Tree {
	t := &Tree{
		policy: policy, goMods: goMods, files: make(map[string]*File, len(files)),
		edges: map[edge]map[*File]Mention{}, targets: map[importKey]*Place{},
	}
	for _, f := range files {
		t.Put(f.Path, f)
	}
	return t
}

// WithGoMods returns a new tree in which the given go.mod files, by folder, replace the old. Nil deletes one.
func (t *Tree) WithGoMods(changed GoMods) *Tree {
	goMods := maps.Clone(t.goMods)
	maps.Copy(goMods, changed)
	maps.DeleteFunc(goMods, func(_ string, mod *GoMod) bool { return mod == nil })
	return NewTree(t.policy, goMods, t.Files())
}

// Files returns every file, in no order.
func (t *Tree) Files() []*File { return slices.Collect(maps.Values(t.files)) }

// Covers reports whether a scan would read a Go file or go.mod of this name.
func (t *Tree) Covers(name string) bool {
	if !strings.HasSuffix(name, ".go") && path.Base(name) != "go.mod" {
		return false
	}
	for part := name; part != "."; part = path.Dir(part) {
		if t.policy.Skips(part) {
			return false
		}
	}
	dir := path.Dir(name)
	return !t.goMods.Of(dir).Ignores(dir)
}

// Put replaces the file of this name and returns the one that was there. Nil stands for no file.
func (t *Tree) Put(name string, f *File) (old *File) {
	if old = t.files[name]; old != nil {
		delete(t.files, name)
		for _, to := range t.ownedImports(old) {
			e := edge{old.Place.Module, to.Module}
			if delete(t.edges[e], old); len(t.edges[e]) == 0 {
				delete(t.edges, e)
			}
		}
	}
	if f == nil {
		return old
	}
	t.files[name] = f
	for imported, to := range t.ownedImports(f) {
		e := edge{f.Place.Module, to.Module}
		if e.from == nil || e.from == e.to || t.policy.wires(f) {
			continue
		}
		if t.edges[e] == nil {
			t.edges[e] = map[*File]Mention{}
		}
		if _, made := t.edges[e][f]; !made {
			t.edges[e][f] = imported
		}
	}
	return old
}

// ownedImports yields those imports of f that lead into a module, each with its place.
func (t *Tree) ownedImports(f *File) iter.Seq2[Mention, *Place] {
	return func(yield func(Mention, *Place) bool) {
		from := t.goMods.Of(f.Place.Dir)
		for _, imported := range f.Imports {
			if to := t.target(importKey{from, imported.Name}); to != nil && !yield(imported, to) {
				return
			}
		}
	}
}

func (t *Tree) target(key importKey) *Place {
	to, known := t.targets[key]
	if !known {
		if dir, local := t.goMods.resolve(key.from, key.path); local {
			if place := t.policy.Place(dir); place.Module != nil {
				to = &place
			}
		}
		t.targets[key] = to
	}
	return to
}
