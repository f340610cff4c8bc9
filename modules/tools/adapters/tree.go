package adapters

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	workspace "github.com/lintel/lintel/modules/workspace/contract"
)

// tree is the files that grep and glob look at.
type tree struct {
	box  sandbox.Box
	walk workspace.Walk
}

// selection names some of them.
type selection struct {
	cwd, path string
	// glob without a slash matches names at any depth, and a leading ! inverts it.
	glob     string
	noIgnore bool
}

// files lists in order the selected paths that keep takes. It is called from several goroutines, and
// never for what the sandbox hides.
func (t tree) files(ctx context.Context, s selection, keep func(path string, kind fs.FileMode) bool) ([]string, error) {
	glob, inverted := strings.CutPrefix(filepath.ToSlash(s.glob), "!")
	if !doublestar.ValidatePattern(glob) {
		return nil, fmt.Errorf("%q is not a valid glob", s.glob)
	}
	anchored := strings.Contains(glob, "/")
	glob = strings.TrimPrefix(glob, "./")
	root, err := resolve(t.box, absolute(s.cwd, s.path))
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(root)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		if keep(root, info.Mode()) {
			return []string{root}, nil
		}
		return nil, nil
	}

	var mu sync.Mutex
	var found []string
	prefix := strings.TrimSuffix(root, string(filepath.Separator)) + string(filepath.Separator)
	err = t.walk(ctx, root, workspace.Options{NoIgnore: s.noIgnore}, func(entry workspace.Entry) error {
		if !entry.IsDir() && glob != "" {
			name := entry.Path
			if !anchored {
				name = path.Base(name)
			}
			if doublestar.MatchUnvalidated(glob, name) == inverted {
				return nil
			}
		}
		full := prefix + filepath.FromSlash(entry.Path)
		switch hidden := visible(t.box, full) != nil; {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && keep(full, entry.Type()):
			mu.Lock()
			defer mu.Unlock()
			found = append(found, full)
		}
		return nil
	})
	slices.Sort(found)
	return found, err
}

// shown is a path as the model can pass it back.
func shown(cwd, path string) string {
	if rest, err := filepath.Rel(cwd, path); err == nil && filepath.IsLocal(rest) {
		path = rest
	}
	return quoteOdd(filepath.ToSlash(path))
}

// list words paths within a limit.
func list(cwd string, paths []string, limit int) string {
	var text strings.Builder
	for i, path := range paths {
		name := shown(cwd, path)
		if text.Len()+len(name) > limit {
			fmt.Fprintf(&text, "[%d more files; narrow the search]", len(paths)-i)
			break
		}
		text.WriteString(name + "\n")
	}
	return text.String()
}
