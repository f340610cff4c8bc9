package domain

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// folder is a node of the tree of Go files.
type folder struct {
	dir        string
	own, total int // files in it, and in it and below
	children   map[string]*folder
}

func foldersOf(files []*File) *folder {
	top := &folder{dir: ".", children: map[string]*folder{}}
	for _, f := range files {
		at := top
		at.total++
		for name := range strings.SplitSeq(f.Place.Dir, "/") {
			if name == "." {
				break
			}
			if at.children[name] == nil {
				at.children[name] = &folder{dir: path.Join(at.dir, name), children: map[string]*folder{}}
			}
			at = at.children[name]
			at.total++
		}
		at.own++
	}
	return top
}

// partition returns the folders at which modules begin, in a repository of all files.
func (f *folder) partition(all int) []*folder {
	if !f.splits(all) {
		return []*folder{f}
	}
	var roots []*folder
	if f.own > 0 {
		roots = append(roots, f)
	}
	for _, name := range slices.Sorted(maps.Keys(f.children)) {
		roots = append(roots, f.children[name].partition(all)...)
	}
	return roots
}

// splits holds for a folder that only gathers others, and for one that is much of a large repository.
func (f *folder) splits(all int) bool {
	switch {
	case f.dir == ".":
		return true
	case wires(f.dir) && f.total*2 < all, len(f.layers()) > 0, f.children["contract"] != nil:
		return false
	case f.own == 0 && len(f.children) == 1:
		return f.total*2 > all
	case f.own == 0 && slices.Contains([]string{"internal", "pkg", "modules", "services", "src", "apps", "libs", "components", "packages"}, path.Base(f.dir)):
		if depth(f.dir) == 1 || path.Base(f.dir) != "internal" && path.Base(f.dir) != "pkg" {
			return len(f.children) <= 12 || f.total*12 > all
		}
	}
	return (f.total > 150 || f.own == 0 && depth(f.dir) == 1) && f.total*10 > all*3
}

// wires knows the usual names of folders that hold programs and tests of the whole.
func wires(dir string) bool {
	return slices.Contains([]string{"cmd", "test", "tests", "e2e", "integration", "example", "examples"}, dir)
}

// layers returns the subfolders that have the usual names of layers, lowest first, if a domain is among them.
func (f *folder) layers() []string {
	order := slices.DeleteFunc([]string{"domain", "app", "application", "usecase", "usecases", "adapter", "adapters", "infra", "infrastructure"},
		func(name string) bool { return f.children[name] == nil })
	if len(order) < 2 || order[0] != "domain" {
		return nil
	}
	return order
}

// moduleIDs names each root by the fewest last segments that tell it from the others.
func moduleIDs(roots []*folder) []string {
	tail := func(dir string, n int) string {
		if dir == "." {
			return "root"
		}
		parts := strings.Split(dir, "/")
		return strings.ReplaceAll(strings.Join(parts[max(0, len(parts)-n):], "-"), "*", "-")
	}
	var ids []string
	for _, root := range roots {
		n := 1
		for n < depth(root.dir) && slices.ContainsFunc(roots, func(other *folder) bool { return other != root && tail(other.dir, n) == tail(root.dir, n) }) {
			n++
		}
		id := tail(root.dir, n)
		for slices.Contains(ids, id) {
			id += "_"
		}
		ids = append(ids, id)
	}
	return ids
}
