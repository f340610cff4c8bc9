// Package disk replaces files whole and reads them within bounds. It does I/O, so it is for adapters only.
package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Durability says what a file's new content must survive.
type Durability bool

const (
	// Synced content is on the disk before it takes the old content's place.
	Synced Durability = true
	// Unsynced content survives the death of the process, but maybe not a loss of power. It is for hot paths.
	Unsynced Durability = false
)

// Replace writes a file that only the user can read, and that readers see whole or not at all. It makes the
// folder if there is none. A link at path is replaced, not followed.
func Replace(path string, data []byte, durability Durability) error {
	dir := filepath.Dir(path)
	draft, err := NewDraft(dir)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(dir, 0o700); err == nil {
			draft, err = NewDraft(dir)
		}
	}
	if err != nil {
		return err
	}
	if err = draft.Fill(data, durability); err == nil {
		err = draft.Commit(path)
	}
	if err != nil {
		draft.Discard()
	}
	return err
}

// Draft is Replace in steps, for a caller that has work to do between them.
type Draft struct{ file *os.File }

// NewDraft opens a private, hidden file whose name ends in ".tmp". The folder must exist, on the file system
// of the file to be replaced. The caller defers Discard.
func NewDraft(dir string) (Draft, error) {
	file, err := os.CreateTemp(dir, ".new-*.tmp")
	return Draft{file}, err
}

// Chmod sets the mode. It comes before Fill.
func (d Draft) Chmod(mode fs.FileMode) error { return d.file.Chmod(mode) }

// Fill writes all of the content, once.
func (d Draft) Fill(data []byte, durability Durability) error {
	_, err := d.file.Write(data)
	if err == nil && durability == Synced {
		err = d.file.Sync()
	}
	return errors.Join(err, d.file.Close())
}

// Commit puts a filled draft in the place of path.
func (d Draft) Commit(path string) error { return rename(d.file.Name(), path) }

// Discard removes the draft, unless it was committed.
func (d Draft) Discard() {
	_ = d.file.Close()
	_ = os.Remove(d.file.Name())
}
