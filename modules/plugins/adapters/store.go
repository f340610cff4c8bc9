// Package adapters keeps plugins in the state folder.
package adapters

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	plugins "github.com/lintel/lintel/modules/plugins/contract"
	"github.com/lintel/lintel/modules/plugins/domain"
)

// sealed is the time, in Unix seconds, that each installed file gets. Any write moves it, so a file that
// still has it and its size need not be read.
const sealed = 946_684_800

// Store is the plugins of one state folder.
type Store struct{ Home string }

func (s Store) lockPath() string { return filepath.Join(s.Home, "plugins.lock") }

func (s Store) place(name string) plugins.Plugin {
	return plugins.Plugin{Name: name, Root: filepath.Join(s.Home, "plugins", name), Data: filepath.Join(s.Home, "plugin-data", name)}
}

func (s Store) lock() (domain.Lock, error) {
	lock := domain.Lock{Plugins: map[string]domain.Pin{}, Marketplaces: map[string]domain.Source{}}
	data, err := os.ReadFile(s.lockPath())
	if errors.Is(err, fs.ErrNotExist) {
		return lock, nil
	} else if err == nil {
		err = json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &lock)
	}
	for name := range lock.Plugins {
		if name == "" || name != domain.Name(name) { // it becomes a path
			err = fmt.Errorf("%q cannot name a plugin", name)
		}
	}
	if err != nil {
		return domain.Lock{}, fmt.Errorf("read %s: %w", s.lockPath(), err)
	}
	return lock, nil
}

// Load gives the plugins that match the lock, by name, and an error that names each of the others.
func (s Store) Load() (sound []plugins.Plugin, refused error) {
	lock, refused := s.lock()
	names := slices.Sorted(maps.Keys(lock.Plugins))
	opened, errs := make([]plugins.Plugin, len(names)), make([]error, len(names))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		group.Go(func() error {
			opened[i], errs[i] = s.open(name, lock.Plugins[name], false)
			return nil
		})
	}
	_ = group.Wait() // each error is in errs
	for i, plugin := range opened {
		if errs[i] == nil {
			sound = append(sound, plugin)
		}
	}
	return sound, errors.Join(append(errs, refused)...)
}

func (s Store) open(name string, pin domain.Pin, readAll bool) (plugins.Plugin, error) {
	plugin := s.place(name)
	files := os.DirFS(plugin.Root)
	err := verify(files, pin.Files, readAll)
	if err == nil {
		plugin, err = domain.Read(plugin, files, pin)
	}
	if err != nil {
		return plugin, fmt.Errorf("the plugin %s is not loaded: %w; `lintel plugin install` restores it", name, err)
	}
	return plugin, nil
}

// generated reports whether a name is one that interpreters and package managers write beside the code that they run.
func generated(name string) bool {
	return slices.Contains([]string{"__pycache__", "node_modules", ".venv", "bun.lock", "uv.lock", "package-lock.json", ".DS_Store"}, name)
}

func verify(files fs.FS, pinned map[string]domain.File, readAll bool) error {
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		_, known := pinned[name]
		switch {
		case err != nil:
			return err
		case generated(path.Base(name)) && entry.IsDir():
			return fs.SkipDir
		case !known && !entry.IsDir() && !generated(path.Base(name)):
			return fmt.Errorf("%q is not in the lock file", name)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for name, want := range pinned {
		info, err := fs.Lstat(files, name)
		if err != nil {
			return fmt.Errorf("%q is missing", name)
		}
		if !info.Mode().IsRegular() || info.Size() != want.Size ||
			(readAll || info.ModTime().Unix() != sealed) && hashOf(files, name) != want.SHA256 {
			return fmt.Errorf("%q differs from the lock file", name)
		}
	}
	return nil
}

// hashOf gives "" for a file that cannot be read.
func hashOf(files fs.FS, name string) string {
	file, err := files.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
