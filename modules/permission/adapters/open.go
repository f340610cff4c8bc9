// Package adapters keeps rule files on disk, and prints what they decide.
package adapters

import (
	"os"
	"path/filepath"
	"runtime"

	"github.com/lintel/lintel/modules/permission/app"
	permission "github.com/lintel/lintel/modules/permission/contract"
	"github.com/lintel/lintel/modules/permission/domain"
	workspace "github.com/lintel/lintel/modules/workspace/contract"
)

// Sources are what a judge is made from. The paths are absolute, with links resolved.
type Sources struct {
	Settings permission.Settings
	// Home is Lintel's state folder.
	Home, Workspace, Project string
	// Trusted holds the project's files by their slash-separated paths, and only if the user trusts them.
	Trusted map[string][]byte
	// Walk and MaxUndone, the size of the largest file that a checkpoint keeps, tell what undo cannot bring back.
	Walk      workspace.Walk
	MaxUndone int64
}

// Open returns one thread's judge. It reads no rule file until an action needs one.
func Open(from Sources) permission.Judge {
	place := domain.Place{
		Workspace: from.Workspace, Project: from.Project, Home: from.Home,
		Resolve: resolve, Glob: glob, Tree: filepath.WalkDir, Uncovered: from.uncovered,
	}
	if home, err := os.UserHomeDir(); err == nil {
		place.UserHome = resolve(home)
	}
	parse := domain.Parse
	if runtime.GOOS == "windows" {
		parse = domain.ParseForeign
	}
	return app.New(place, parse, store{from}, from.Settings.Granular)
}

func resolve(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return filepath.Clean(path)
}

// glob lists no less than a shell would: it also matches names that start with a dot.
func glob(pattern string) []string {
	paths, _ := filepath.Glob(pattern)
	return paths
}
