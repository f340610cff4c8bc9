package adapters

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/lintel/lintel/modules/storage/app"
)

// values is one thread's folder of large values. Threads share a value as hard links, which they find
// through a pool: so the file system counts the references, and no thread depends on another or on the pool.
type values struct {
	dir, pool string
	// written are not synced yet, and changed says that the folder is not.
	written []string
	changed bool
}

func (s *store) values(id string) *values {
	return &values{dir: filepath.Join(s.home, "values", id), pool: filepath.Join(s.home, "values", ".pool")}
}

func (v *values) read(hash string) ([]byte, error) {
	value, err := os.ReadFile(filepath.Join(v.dir, hash))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return value, err
}

func (v *values) keep(hash string, value []byte) error {
	own, pooled := filepath.Join(v.dir, hash), filepath.Join(v.pool, hash)
	if holds(own, value) {
		return nil
	}
	if err := os.MkdirAll(v.dir, 0o700); err != nil {
		return err
	}
	v.changed = true
	if holds(pooled, value) && os.Link(pooled, own) == nil {
		return nil
	}
	_ = os.Remove(own) // half of it, after a kill; never write through a link
	if err := os.WriteFile(own, value, 0o600); err != nil {
		return cmp.Or(err, os.Remove(own))
	}
	v.written = append(v.written, hash)
	return nil
}

func holds(path string, value []byte) bool {
	found, err := os.ReadFile(path)
	return err == nil && bytes.Equal(found, value)
}

// share takes over the values that a part of another thread's log refers to.
func (v *values) share(from *values, log app.Reader) error {
	hashes, err := log.Hashes()
	if err != nil || len(hashes) == 0 {
		return err
	}
	if err := os.MkdirAll(v.dir, 0o700); err != nil {
		return err
	}
	v.changed = true
	for hash := range hashes {
		if os.Link(filepath.Join(from.dir, hash), filepath.Join(v.dir, hash)) == nil {
			continue
		}
		value, err := from.read(hash)
		if err == nil && value != nil {
			err = v.keep(hash, value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// sync also offers the new values to other threads, which thus link only to what is on the disk.
func (v *values) sync() error {
	for ; len(v.written) > 0; v.written = v.written[1:] {
		own, pooled := filepath.Join(v.dir, v.written[0]), filepath.Join(v.pool, v.written[0])
		if err := syncFile(own, os.O_WRONLY); err != nil {
			return err
		}
		// Without the pool, a value is only stored once more.
		_ = os.MkdirAll(v.pool, 0o700)
		_ = os.Remove(pooled)
		_ = os.Link(own, pooled)
	}
	if !v.changed {
		return nil
	}
	err := cmp.Or(syncFolder(v.dir), syncFolder(filepath.Dir(v.dir)))
	v.changed = err != nil
	return err
}

func syncFile(path string, flag int) error {
	f, err := os.OpenFile(path, flag, 0)
	if err != nil {
		return err
	}
	return cmp.Or(f.Sync(), f.Close())
}

func (v *values) remove() error {
	entries, _ := os.ReadDir(v.dir) // RemoveAll reports the same faults
	for _, entry := range entries {
		if err := os.RemoveAll(filepath.Join(v.pool, entry.Name())); err != nil {
			return err
		}
	}
	return os.RemoveAll(v.dir)
}
