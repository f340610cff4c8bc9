// Package adapters keeps rule files on disk, and prints what they decide.
package adapters

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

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
	AddDirs, WritableRoots   []string
	// Trusted holds the project's files by their slash-separated paths, and only if the user trusts them.
	Trusted map[string][]byte
	// Walk and MaxUndone, the size of the largest file that a checkpoint keeps, tell what undo cannot bring back.
	Walk      workspace.Walk
	MaxUndone int64
}

// Open returns one thread's judge. It reads no rule file until an action needs one.
func Open(from Sources) permission.Judge {
	place := domain.Place{
		Workspace: from.Workspace, Added: from.AddDirs, Unkept: from.WritableRoots, Project: from.Project, Home: from.Home,
		Resolve: from.resolve, Glob: from.glob, Tree: from.tree, Uncovered: from.uncovered, Matters: matters,
	}
	if home, err := os.UserHomeDir(); err == nil {
		place.UserHome = from.resolve(home)
	}
	parse := domain.Parse
	if runtime.GOOS == "windows" {
		parse = domain.ParseForeign
	}
	return app.New(place, parse, store{from}, from.Settings.Granular)
}

// remote holds on Windows for a share other than the workspace's. Even a look at it would log in to its host.
func (from Sources) remote(path string) bool {
	volume := filepath.VolumeName(path)
	return len(volume) > len("C:") && !strings.EqualFold(volume, filepath.VolumeName(from.Workspace))
}

func (from Sources) tree(root string, visit fs.WalkDirFunc) error {
	if from.remote(root) {
		return nil
	}
	return filepath.WalkDir(root, visit)
}

func (from Sources) resolve(path string) string {
	if from.remote(path) {
		return filepath.Clean(path)
	}
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return filepath.Clean(path)
}

// glob lists no less than a shell would: it also matches names that start with a dot.
func (from Sources) glob(pattern string) []string {
	if from.remote(pattern) {
		return nil
	}
	paths, _ := filepath.Glob(pattern)
	return paths
}
