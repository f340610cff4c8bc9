package domain

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// Place is where a thread works. Its paths are absolute, with links resolved.
type Place struct {
	Workspace string
	// Added are the further folders that undo covers, and Unkept the writable ones of which it keeps nothing.
	Added, Unkept []string
	// Project is the folder whose .lintel applies, Home is Lintel's state folder, and UserHome the user's own.
	Project, Home, UserHome string
	// Resolve follows links, and only cleans a path that does not exist. Glob lists a pattern's files.
	Resolve func(path string) string
	Glob    func(pattern string) []string
	// Tree visits all that is at and under a path, as filepath.WalkDir does.
	Tree func(root string, visit fs.WalkDirFunc) error
	// Uncovered names a file or folder, at or under one of the targets, that undo could not restore and
	// that no build makes again. It gives "" if there is none.
	Uncovered func(workspace string, targets []string) string
	// Matters reports whether there is anything to lose at a path.
	Matters func(path string) bool
}

// Wide reports whether the workspace is so wide that confining writes to it protects little.
func (p Place) Wide() bool {
	return filepath.IsAbs(p.Workspace) && filepath.Dir(p.Workspace) == p.Workspace || contains(p.Workspace, p.UserHome)
}

// OwnSettings returns the first of the paths that holds Lintel's own settings, or "".
func (p Place) OwnSettings(paths []string) string {
	own := []string{p.Home}
	for _, link := range [][2]string{{p.Home, "config.yaml"}, {p.Home, "rules"}, {p.Project, ".lintel"}, {p.Project, ".mcp.json"}} {
		own = append(own, p.Resolve(filepath.Join(link[0], link[1])))
	}
	for _, path := range paths {
		// A worktree that Lintel keeps in its home is a project like any other.
		name, inWorktree := within(filepath.Join(p.Home, "worktrees"), path)
		if !inWorktree {
			name = path
		}
		// File systems may ignore case, and Windows drops dots and spaces at the end of a name.
		named := slices.ContainsFunc(strings.Split(strings.ToLower(filepath.ToSlash(name)), "/"), func(part string) bool {
			return among(strings.TrimRight(part, ". "), ".lintel .mcp.json")
		})
		if named || slices.ContainsFunc(own, func(root string) bool {
			return (root != p.Home || !inWorktree) && contains(strings.ToLower(root), strings.ToLower(path))
		}) {
			return path
		}
	}
	return ""
}

// InGitFolder reports whether a path is one of git's own files. The workspace itself may lie in a .git.
func (p Place) InGitFolder(path string) bool {
	if name, inside := within(p.Workspace, path); inside {
		path = name
	}
	return inGitFolder(word{text: filepath.ToSlash(path)})
}

// join does not clean the path, because ".." after a link leads elsewhere.
func (p Place) join(dir, name string) string {
	if name == "~" || strings.HasPrefix(name, "~/") {
		return p.UserHome + name[1:]
	}
	if filepath.IsAbs(name) {
		return name
	}
	return dir + "/" + name
}

func (p Place) locate(dir, name string) string { return p.Resolve(p.join(dir, name)) }

func within(root, path string) (relative string, ok bool) {
	relative, err := filepath.Rel(root, path)
	return relative, root != "" && path != "" && err == nil && filepath.IsLocal(relative)
}

func contains(root, path string) bool {
	_, ok := within(root, path)
	return ok
}
