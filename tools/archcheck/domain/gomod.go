package domain

import (
	"errors"
	"path"
	"strings"

	"golang.org/x/mod/modfile"
)

// GoMod is what a go.mod says about import paths and about folders to leave out.
type GoMod struct {
	Dir      string // from the root
	Path     string // the import path of Dir
	requires []string
	ignores  []string
	fault    error // why the file does not parse; only Path is known then
}

// ParseGoMod reads the go.mod of dir. For a go.mod above the root, dir is "." and below is the way
// from that file's folder down to the root; otherwise below is ".". A file that does not parse
// fails Tree.Traceable and not the scan, so that the edit that mends it can still be previewed.
func ParseGoMod(dir, below string, data []byte) *GoMod {
	text := plainText(data)
	mod := &GoMod{Dir: dir}
	if name := modfile.ModulePath(text); name != "" {
		mod.Path = path.Join(name, below)
	}
	file, err := modfile.ParseLax("go.mod", text, func(_, version string) (string, error) {
		return version, nil
	})
	if err != nil {
		line := 1
		var faults modfile.ErrorList
		if errors.As(err, &faults) {
			line, err = faults[0].Pos.Line, faults[0].Err
		}
		mod.fault = invalid(path.Join(dir, strings.Repeat("../", depth(below)), "go.mod"), line, "%v; mend the file, or list its folder in global.exclude", err)
		return mod
	}
	if file.Module != nil {
		mod.Path = path.Join(file.Module.Mod.Path, below)
	}
	for _, required := range file.Require {
		mod.requires = append(mod.requires, required.Mod.Path)
	}
	for _, ignore := range file.Ignore {
		pattern := path.Clean(ignore.Path)
		if !strings.HasPrefix(ignore.Path, "./") {
			mod.ignores = append(mod.ignores, "/"+pattern+"/")
		} else if rest, ok := within(pattern, below); ok {
			mod.ignores = append(mod.ignores, "./"+rest+"/")
		}
	}
	return mod
}

// Ignores reports whether an ignore directive covers dir. A nil GoMod ignores nothing.
func (m *GoMod) Ignores(dir string) bool {
	if m == nil || len(m.ignores) == 0 {
		return false
	}
	rest, _ := within(dir, m.Dir)
	rest = "./" + rest + "/"
	for _, pattern := range m.ignores {
		if strings.HasPrefix(rest, pattern) || pattern[0] == '/' && strings.Contains(rest, pattern) {
			return true
		}
	}
	return false
}

// Standard reports whether an import that is not local belongs to Go itself. m may be nil.
func (m *GoMod) Standard(importPath string) bool {
	first, _, _ := strings.Cut(importPath, "/")
	return !strings.Contains(first, ".") && (m == nil || !listed(m.requires, importPath))
}

// GoMods holds a tree's go.mod files by folder.
type GoMods map[string]*GoMod

// Of returns the go.mod that governs dir, or nil.
func (g GoMods) Of(dir string) *GoMod {
	for ; g[dir] == nil && dir != "."; dir = path.Dir(dir) {
	}
	return g[dir]
}

// resolve finds the folder of an import path. As in Go, the longest module path wins, so a required
// module such as x.com/bar/v2 is not taken for a folder of x.com/bar.
func (g GoMods) resolve(from *GoMod, importPath string) (dir string, local bool) {
	var best *GoMod
	for _, mod := range g {
		rest, ok := within(importPath, mod.Path)
		if !ok || mod.Path == "" {
			continue
		}
		if best == nil || len(mod.Path) > len(best.Path) ||
			mod.Path == best.Path && best != from && (mod == from || mod.Dir < best.Dir) {
			best, dir = mod, path.Join(mod.Dir, rest)
		}
	}
	if best == nil {
		return "", false
	}
	if from != nil {
		for _, required := range from.requires {
			if _, ok := within(importPath, required); ok && len(required) > len(best.Path) {
				return "", false
			}
		}
	}
	return dir, true
}
