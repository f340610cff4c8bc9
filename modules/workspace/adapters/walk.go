// Package adapters walks a project's files on disk.
package adapters

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"

	workspace "github.com/lintel/lintel/modules/workspace/contract"
)

// Walk is a workspace.Walk.
func Walk(ctx context.Context, root string, options workspace.Options, visit func(workspace.Entry) error) error {
	return Repeated()(ctx, root, options, visit)
}

// Repeated gives a Walk for a caller that walks at each step. It keeps git's settings between walks, and so
// misses a later change in the system's settings or in a file that others include.
func Repeated() workspace.Walk { return new(knownSettings).walk }

func (k *knownSettings) walk(ctx context.Context, root string, options workspace.Options, visit func(workspace.Entry) error) error {
	dir, err := filepath.Abs(root)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return fmt.Errorf("walk %s: %w", root, err)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	w := walker{options, visit, group, k}
	outer := plainScope()
	if !options.NoIgnore {
		outer = w.outerScope(ctx, dir)
	}
	group.Go(func() error { return w.folder(ctx, dir, "", outer) })
	if err := group.Wait(); !errors.Is(err, fs.SkipAll) {
		return err
	}
	return nil
}

type walker struct {
	workspace.Options
	visit func(workspace.Entry) error
	group *errgroup.Group
	known *knownSettings
}

// folder walks dir, whose entries' paths start with prefix.
func (w *walker) folder(ctx context.Context, dir, prefix string, s scope) error {
	entries, err := os.ReadDir(dir)
	if err != nil && prefix == "" {
		return fmt.Errorf("walk: %w", err)
	}
	if err != nil {
		if info, err := os.Lstat(dir); err == nil {
			w.skip(workspace.Entry{Path: prefix[:len(prefix)-1], DirEntry: fs.FileInfoToDirEntry(info)})
		}
		return nil
	}
	if !w.NoIgnore {
		s = w.enter(ctx, s, dir, entries, prefix != "")
	}
	// An ignored entry goes to the back of the queue, so that the others need not wait for git.
	for i, count := 0, len(entries); i < len(entries); i++ {
		found := entries[i]
		if err := ctx.Err(); err != nil {
			return err
		}
		name := found.Name()
		entry := workspace.Entry{Path: prefix + name, DirEntry: found}
		if name == ".git" || w.Only != nil && !w.Only(entry.Path) {
			continue
		}
		path := entry.Path
		if s.folder != prefix {
			path = s.folder + name
		}
		ignored := i >= count
		if !ignored && (s.ignored || s.rules.Ignore(path, found.IsDir())) {
			entries = append(entries, found)
			continue
		}
		if ignored && !s.tracks(path) {
			w.skip(entry)
			continue
		}
		if err := w.visit(entry); errors.Is(err, fs.SkipDir) {
			continue
		} else if err != nil {
			return err
		}
		if found.IsDir() {
			below, inner := entry.Path+"/", scope{s.repository, path + "/", s.rules, ignored}
			descend := func() error { return w.folder(ctx, filepath.Join(dir, name), below, inner) }
			if w.group.TryGo(descend) {
				continue
			}
			if err := descend(); err != nil {
				return err
			}
		}
	}
	return nil
}

// enter adds the rules that a folder brings with it.
func (w *walker) enter(ctx context.Context, s scope, dir string, entries []fs.DirEntry, nested bool) scope {
	hasRules := false
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == ".git" && nested:
			s = w.topScope(ctx, dir)
		case name == ".gitignore":
			hasRules = entry.Type().IsRegular()
		}
	}
	if hasRules {
		return s.withIgnoreFile(dir)
	}
	return s
}

func (w *walker) skip(entry workspace.Entry) {
	if w.Skipped != nil {
		w.Skipped(entry)
	}
}
