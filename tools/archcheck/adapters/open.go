// Package adapters connects the checker to the file system, the go command and a terminal.
package adapters

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/lintel/lintel/contracts/protocol"
	whole "github.com/lintel/lintel/modules/disk/contract"
	"github.com/lintel/lintel/tools/archcheck/app"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
)

// Open is an archcheck.Open whose checkers remember measured contracts only while they live.
func Open(root string, rules archcheck.Rules) (archcheck.Checker, error) {
	return Cached("")(root, rules)
}

// Cached returns an archcheck.Open that also keeps measured contracts in dir, which it creates when
// needed. Whoever can write there can change the result of max-public-methods.
func Cached(dir string) archcheck.Open {
	return func(root string, rules archcheck.Rules) (archcheck.Checker, error) {
		return app.New(root, newDisk(root, dir), rules)
	}
}

// Infer is an archcheck.Infer.
func Infer(ctx context.Context, root string) (archcheck.Rules, error) {
	return app.Infer(ctx, newDisk(root, ""))
}

func newDisk(root, cacheDir string) *disk {
	return &disk{root: root, cache: surfaceCache{dir: cacheDir, records: map[string][]record{}}}
}

type disk struct {
	root  string
	cache surfaceCache
}

func (d *disk) abs(name string) string { return filepath.Join(d.root, filepath.FromSlash(name)) }

func (d *disk) Read(name string) ([]byte, error) { return readIfPresent(d.abs(name)) }

// readIfPresent returns nil for anything but a regular file or a link to one.
func readIfPresent(file string) ([]byte, error) {
	data, err := whole.ReadFile(file, archcheck.MaxFileSize)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), errors.Is(err, whole.ErrNotRegular):
		return nil, nil
	case errors.Is(err, whole.TooLarge(archcheck.MaxFileSize)):
		return nil, protocol.Errorf(protocol.CodeInvalid, "%s: %v", file, err)
	}
	return data, err
}

// findUp returns the nearest of dir and its ancestors that holds a file of this name, or "".
func findUp(dir, name string) string {
	for {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}

// replaceFile never leaves file half written. It follows a link, and keeps the mode of what it replaces.
func replaceFile(file string, content []byte, mode fs.FileMode) error {
	if target, err := filepath.EvalSymlinks(file); err == nil {
		file = target
	}
	if info, err := os.Stat(file); err == nil {
		mode = info.Mode().Perm()
	}
	draft, err := whole.NewDraft(filepath.Dir(file))
	if err == nil {
		defer draft.Discard()
		err = errors.Join(draft.Chmod(mode), draft.Fill(content, whole.Unsynced))
	}
	if err == nil {
		err = draft.Commit(file)
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", file, err)
	}
	return nil
}
