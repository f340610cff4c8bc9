package domain

import (
	"cmp"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
)

// Library gives the package of this key, or nil if its source is not at hand. If files is not nil,
// it names the package's files.
type Library func(key string, files []string) *Package

// Measure reads the contract, and then only the packages that its count turns out to depend on: those
// whose types it embeds, renames or has as fields. It returns the keys of the packages that it has read,
// and of those that it wanted in vain.
func (c Contract) Measure(fset *token.FileSet, library Library) (s Surface, read, lacking []string) {
	packages := map[string]*Package{}
	for _, dir := range c.folders() {
		packages[localPrefix+dir] = library(localPrefix+dir, slices.DeleteFunc(slices.Clone(c.Files), func(name string) bool { return path.Dir(name) != dir }))
	}
	var leaks []Leak
	for wanted, first := c.private, true; first || len(wanted) > 0 && !c.Settled(s); first = false {
		grew := first
		for _, key := range wanted {
			if _, tried := packages[key]; !tried {
				packages[key] = library(key, nil)
				grew = grew || packages[key] != nil
			}
		}
		if !grew {
			lacking = wanted
			break
		}
		r := &round{Contract: c, fset: fset, packages: packages, checked: map[string]*types.Package{}, hollows: map[*types.Struct]string{}}
		if s, wanted = r.count(); first {
			leaks = r.leaks()
		}
	}
	s.Leaks = leaks
	return s, slices.Sorted(maps.Keys(packages)), lacking
}

// round is one type check of the packages that have been read. Type errors are tolerated.
type round struct {
	Contract
	fset     *token.FileSet
	packages map[string]*Package
	checked  map[string]*types.Package
	hollows  map[*types.Struct]string // the key of the unread package behind each
}

func (r *round) keyOf(from, importPath string) string {
	dir, local := LocalFolder(from)
	if !local {
		dir = path.Dir(r.Files[0])
	}
	if to, local := r.tree.goMods.resolve(r.tree.goMods.Of(dir), importPath); local {
		return localPrefix + to
	}
	return importPath
}

type importer func(importPath string) *types.Package

func (i importer) Import(importPath string) (*types.Package, error) { return i(importPath), nil }

// check returns nil for a package that has not been read, and for one that imports itself.
func (r *round) check(key string) *types.Package {
	pkg := r.packages[key]
	if checked, begun := r.checked[key]; begun || pkg == nil {
		return checked
	}
	r.checked[key] = nil
	config := types.Config{IgnoreFuncBodies: true, FakeImportC: true, Error: func(error) {}, Importer: importer(func(importPath string) *types.Package {
		if importPath == "unsafe" {
			return types.Unsafe
		}
		imported := r.keyOf(key, importPath)
		if checked := r.check(imported); checked != nil {
			return checked
		}
		hollow := types.NewStruct(nil, nil)
		r.hollows[hollow] = imported
		return pkg.standIn(importPath, imported, hollow)
	})}
	r.checked[key], _ = config.Check(key, r.fset, pkg.files, nil)
	return r.checked[key]
}

func (r *round) member(name string, at token.Pos) Member {
	position := r.fset.PositionFor(at, false)
	return Member{Name: name, File: position.Filename, Line: position.Line}
}

// count also returns the keys of the unread packages that could change the count.
func (r *round) count() (s Surface, wanted []string) {
	s.Module = r.Module.ID
	unknown := func(t types.Type, field bool) {
		var suspects []string
		if fields, ok := t.(*types.Struct); ok && r.hollows[fields] != "" {
			suspects = []string{r.hollows[fields]}
		} else if t == types.Typ[types.Invalid] {
			suspects = r.unnamed()
		} else {
			return
		}
		suspects = slices.DeleteFunc(suspects, func(key string) bool { return r.packages[key] != nil })
		switch wanted = append(wanted, suspects...); {
		case len(suspects) == 0:
			s.Partial = true
		case field:
			s.Doubts++
		default:
			s.Open = true
		}
	}
	for _, dir := range r.folders() {
		if pkg := r.check(localPrefix + dir); pkg != nil {
			s.Partial = s.Partial || r.packages[localPrefix+dir].broken
			countMembers(pkg, func(name string, at token.Pos) { s.Members = append(s.Members, r.member(name, at)) }, unknown)
		}
	}
	slices.SortFunc(s.Members, func(a, b Member) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Name, b.Name))
	})
	slices.Sort(wanted)
	return s, slices.Compact(wanted)
}

func (r *round) unnamed() (keys []string) {
	for key := range r.checked {
		for _, importPath := range r.packages[key].unnamed {
			keys = append(keys, r.keyOf(key, importPath))
		}
	}
	return keys
}
