package adapters

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// mount makes the cache's view. Not every file system can be a layer: then the writes go to memory,
// and failing that the view stays an empty folder, a cold cache. Writes to /tmp always go to memory,
// which bounds them. If that cannot be, it stays as it is, read-only: an empty one would hide too much.
func (c cache) mount() error {
	if err := os.MkdirAll(c.view(), 0o700); err != nil {
		return err
	}
	if c.Path != sharedTemp && c.overlay(c.Layers) == nil {
		return nil
	}
	if err := os.Mkdir(c.memory(), 0o700); err != nil {
		return err
	}
	if unix.Mount("tmpfs", c.memory(), "tmpfs", 0, "size=25%") == nil && c.overlay(c.memory()) == nil || c.Path != sharedTemp {
		return nil
	}
	if err := unix.Mount(c.Path, c.view(), "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
		return err
	}
	return unix.MountSetattr(unix.AT_FDCWD, c.view(), unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
}

func (c cache) memory() string { return filepath.Join(c.Layers, "memory") }

func (c cache) overlay(dir string) error {
	upper, work := filepath.Join(dir, "upper"), filepath.Join(dir, "work")
	for _, path := range []string{upper, work} {
		if err := os.Mkdir(path, 0o700); err != nil {
			return err
		}
	}
	quote := strings.NewReplacer(`\`, `\\`, ",", `\,`, ":", `\:`).Replace
	// Without volatile, each remount and the unmount would flush the whole disk.
	return unix.Mount("overlay", c.view(), "overlay", 0,
		"userxattr,volatile,lowerdir="+quote(c.Path)+",upperdir="+quote(upper)+",workdir="+quote(work))
}

// changed reports whether commands have written or removed path, or something in it. The layers are under root.
func (c cache) changed(root, path string) bool {
	rest, inside := strings.CutPrefix(path+"/", c.Path+"/")
	return inside && (layerHolds(filepath.Join(root, c.memory(), "upper"), rest) || layerHolds(filepath.Join(root, c.Layers, "upper"), rest))
}

// layerHolds takes a path that is empty or ends in a slash. A file in an upper layer, the mark of a
// removal and an opaque folder each hide all that the lower layer has beneath their name.
func layerHolds(upper, path string) bool {
	if path == "" {
		entries, _ := os.ReadDir(upper)
		return len(entries) > 0
	}
	for name := range strings.SplitSeq(strings.TrimSuffix(path, "/"), "/") {
		upper = filepath.Join(upper, name)
		info, err := os.Lstat(upper)
		if err != nil {
			return false
		}
		if _, err := unix.Lgetxattr(upper, "user.overlay.opaque", nil); err == nil || !info.IsDir() {
			break
		}
	}
	return true
}

func (c cache) unmount() {
	_ = unix.Unmount(c.view(), unix.MNT_DETACH)
	_ = unix.Unmount(c.memory(), unix.MNT_DETACH)
}

// refreshCaches remounts the overlays, which makes them forget the names that they found missing.
// A dependency that was fetched outside the sandbox would otherwise stay missing inside.
func refreshCaches(caches []cache) {
	for _, c := range caches {
		var stat unix.Statfs_t
		if unix.Statfs(c.view(), &stat) == nil && stat.Type == unix.OVERLAYFS_SUPER_MAGIC && !readOnlyMount(c.view()) {
			_ = unix.Mount("", c.view(), "", unix.MS_REMOUNT, "")
		}
	}
}

// cacheLimit is how many bytes a thread may add to the caches before its additions are dropped.
var cacheLimit int64 = 4 << 30

// cacheBound tells when a thread has added too much to the caches.
type cacheBound struct {
	limit int64
	mu    sync.Mutex
	next  time.Time // of the next weighing
	over  bool
}

// weigh spends at most a hundredth of the time on it.
func (b *cacheBound) weigh(caches []cache) {
	if !b.mu.TryLock() {
		return
	}
	defer b.mu.Unlock()
	began := time.Now()
	if began.Before(b.next) {
		return
	}
	var size int64
	for _, c := range caches {
		_ = filepath.WalkDir(filepath.Join(c.Layers, "upper"), func(path string, _ fs.DirEntry, _ error) error {
			size += stampOf(path).size
			return nil
		})
	}
	b.over, b.next = size > b.limit, began.Add(100*time.Since(began))
}

// exceeded says so once. It does not wait for a weighing.
func (b *cacheBound) exceeded() (over bool) {
	if b.mu.TryLock() {
		defer b.mu.Unlock()
		over, b.over = b.over, false
	}
	return over
}

// emptyCaches must be called only while no command runs.
func (l lease) emptyCaches() error {
	for _, c := range l.Caches {
		if !c.Missing && c.Path != sharedTemp {
			c.unmount()
			if err := errors.Join(os.RemoveAll(c.Layers), c.mount()); err != nil {
				return fmt.Errorf("empty the overlay on %s: %w", c.Path, err)
			}
		}
	}
	return nil
}
