package adapters

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	checkpoint "github.com/lintel/lintel/modules/checkpoint/contract"
	"github.com/lintel/lintel/modules/checkpoint/domain"
	disk "github.com/lintel/lintel/modules/disk/contract"
	patch "github.com/lintel/lintel/modules/patch/contract"
	workspace "github.com/lintel/lintel/modules/workspace/contract"
)

const maxPaths = 250_000

// scan is a snapshot in the making. It lists all files before it copies any, so that a workspace past
// the limits costs no space.
type scan struct {
	*store
	previous domain.Snapshot

	mu      sync.Mutex
	entries map[string]domain.Entry
	unread  []string
	size    int64
}

// snapshot reads only the files whose stamps differ from previous. It also looks at each path to follow,
// ignored or not.
func (s *store) snapshot(ctx context.Context, roots []domain.Path, previous domain.Snapshot, follow func(domain.Snapshot) []string) (domain.Snapshot, error) {
	c := &scan{store: s, previous: previous, entries: make(map[string]domain.Entry, len(previous.Entries))}
	taken := domain.Snapshot{Taken: time.Now().UnixNano(), Entries: c.entries}
	for _, root := range roots {
		if err := c.walk(ctx, string(root)); err != nil {
			return domain.Snapshot{}, err
		}
	}
	if follow != nil {
		for _, path := range follow(taken) {
			c.entries[path] = domain.Entry{}
			if err := c.add(path, false); err != nil {
				return domain.Snapshot{}, err
			}
		}
	}
	if err := errors.Join(c.copy(ctx), s.noteGrowth()); err != nil {
		return domain.Snapshot{}, err
	}
	if len(c.unread) == 0 && len(c.entries) == len(previous.Entries) {
		return taken, nil
	}
	return taken, disk.Replace(s.path("index"), taken.Encode(), disk.Unsynced)
}

func (c *scan) walk(ctx context.Context, root string) error {
	if err := c.add(root, false); err != nil || !c.entries[root].Mode.IsDir() {
		c.entries[root] = domain.Entry{State: c.entries[root].State} // so that what it held counts as deleted
		return err
	}
	prefix := root + string(filepath.Separator)
	skipped := func(e workspace.Entry) { _ = c.add(prefix+filepath.FromSlash(e.Path), true) } // the next visit meets the limit too
	return c.Walk(ctx, root, workspace.Options{Skipped: skipped}, func(e workspace.Entry) error {
		path := prefix + filepath.FromSlash(e.Path)
		if path == c.Home {
			return fs.SkipDir
		}
		return c.add(path, false)
	})
}

func (c *scan) add(path string, skipped bool) error {
	entry, exists := look(path)
	if !exists {
		return nil
	}
	entry.Skipped = entry.Skipped || skipped || !entry.Mode.IsDir() && entry.Size > checkpoint.MaxFileSize
	wanted := !entry.Skipped && !entry.Mode.IsDir()
	known, unchanged := c.previous.Unchanged(path, entry.Stamp)
	c.mu.Lock()
	defer c.mu.Unlock()
	if wanted {
		c.size += entry.Size
		if unchanged && known.Mode == entry.Mode {
			entry = known
		} else {
			c.unread = append(c.unread, path)
		}
	}
	c.entries[path] = entry
	switch {
	case len(c.entries) > maxPaths:
		return fmt.Errorf("the workspace holds more than %d files and folders", maxPaths)
	case c.size > c.limit()/2:
		return fmt.Errorf("the workspace holds more than %d MiB, which is half of checkpoint_max_mb", c.limit()/2>>20)
	}
	return nil
}

// copy stores the content that is not known yet.
func (c *scan) copy(ctx context.Context) error {
	slices.Sort(c.unread)
	c.unread = slices.Compact(c.unread)
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(len(c.unread), runtime.GOMAXPROCS(0), 8) {
		group.Go(func() error {
			var buffer []byte
			for i := int(next.Add(1)) - 1; i < len(c.unread) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				entry, file := read(c.unread[i], checkpoint.MaxFileSize, buffer)
				if file != nil {
					var err error
					if entry.State, err = c.content.put(file); err != nil {
						return err
					}
					buffer = file.Data
				}
				c.mu.Lock()
				c.entries[c.unread[i]] = entry
				c.mu.Unlock()
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// look gives a path's entry without its hash.
func look(path string) (entry domain.Entry, exists bool) {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return entry, false
	}
	if err != nil {
		return domain.Entry{Skipped: true}, true
	}
	return entryOf(info), true
}

func entryOf(info fs.FileInfo) (entry domain.Entry) {
	entry.Mode, entry.Size, entry.Modified = info.Mode(), info.Size(), info.ModTime().UnixNano()
	entry.Inode, entry.Changed = inodeAndChange(info)
	if entry.Mode.Type() == fs.ModeSymlink {
		entry.Mode = fs.ModeSymlink
	} else {
		entry.Skipped = !entry.Mode.IsRegular() && !entry.Mode.IsDir()
	}
	return entry
}

// read gives a path's entry without its hash, and its content if it has any. It may reuse buffer.
func read(path string, limit int64, buffer []byte) (domain.Entry, *patch.File) {
	info, err := os.Lstat(path)
	if err != nil {
		entry, exists := look(path)
		return domain.Entry{Stamp: entry.Stamp, Skipped: exists}, nil
	}
	entry := entryOf(info)
	if entry.Skipped || entry.Mode.IsDir() {
		return entry, nil
	}
	entry.Born = born(path, info)
	file := &patch.File{Mode: entry.Mode}
	switch {
	case file.IsLink():
		var target string
		target, err = os.Readlink(path)
		file.Data = []byte(target)
	case entry.Size <= limit:
		file.Data, err = readFile(path, slices.Grow(buffer[:0], int(entry.Size))[:entry.Size])
	}
	if entry.Skipped = err != nil || entry.Size > limit; entry.Skipped {
		return entry, nil
	}
	return entry, file
}

// readFile fills data. It does not wait on a pipe that has taken the file's place.
func readFile(path string, data []byte) ([]byte, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	_, err = io.ReadFull(f, data)
	return data, err
}
