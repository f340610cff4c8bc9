package adapters

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// mount makes the cache's view. Not every file system can be a layer: then the writes go to memory,
// and failing that the view stays an empty folder, a cold cache.
func (c cache) mount() error {
	if err := os.MkdirAll(c.view(), 0o700); err != nil {
		return err
	}
	if c.overlay(c.Layers) == nil {
		return nil
	}
	if err := os.Mkdir(c.memory(), 0o700); err != nil {
		return err
	}
	if unix.Mount("tmpfs", c.memory(), "tmpfs", 0, "size=25%") == nil {
		_ = c.overlay(c.memory())
	}
	return nil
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

func (c cache) unmount() {
	_ = unix.Unmount(c.view(), unix.MNT_DETACH)
	_ = unix.Unmount(c.memory(), unix.MNT_DETACH)
}

// refreshCaches remounts the overlays, which makes them forget the names that they found missing.
// A dependency that was fetched outside the sandbox would otherwise stay missing inside.
func (l lease) refreshCaches() {
	for _, c := range l.Caches {
		_ = unix.Mount("", c.view(), "", unix.MS_REMOUNT, "") // fails if there is no overlay
	}
}
