package adapters

import (
	"context"
	"io/fs"
	"sync"
	"time"

	workspace "github.com/lintel/lintel/modules/workspace/contract"
	"github.com/lintel/lintel/modules/workspace/domain"
)

const (
	// A start in a home folder must not walk all of it.
	mostPaths   = 300_000
	longestWalk = 2 * time.Second
	// listLife lets the keys of one word share a walk.
	listLife = 3 * time.Second
)

// Finder searches paths as they are typed. The zero value is ready, and safe for concurrent use.
type Finder struct {
	mu     sync.Mutex
	root   string
	paths  []string
	expiry *time.Timer
}

// Search gives the best matches below root. The path of a folder ends in a slash.
func (f *Finder) Search(ctx context.Context, root, query string, limit int) ([]string, error) {
	paths, err := f.list(ctx, root)
	return domain.Rank(paths, query, limit), err
}

func (f *Finder) list(ctx context.Context, root string) ([]string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.root == root {
		return f.paths, nil
	}
	var mu sync.Mutex
	var paths []string
	began := time.Now()
	err := Walk(ctx, root, workspace.Options{}, func(entry workspace.Entry) error {
		if entry.IsDir() {
			entry.Path += "/"
		}
		mu.Lock()
		defer mu.Unlock()
		if paths = append(paths, entry.Path); len(paths) >= mostPaths || entry.IsDir() && time.Since(began) > longestWalk {
			return fs.SkipAll
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if f.expiry != nil {
		f.expiry.Stop()
	}
	f.root, f.paths = root, paths
	f.expiry = time.AfterFunc(listLife+5*time.Since(began), func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.root, f.paths = "", nil
	})
	return paths, nil
}
