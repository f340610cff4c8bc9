// Package adapters keeps schedules on the disk, and prints them.
package adapters

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/lintel/lintel/contracts/protocol"
	disk "github.com/lintel/lintel/modules/disk/contract"
	"github.com/lintel/lintel/modules/schedule/app"
)

// version is that of the file's format.
const version = 1

type content struct {
	Version   int         `json:"version"`
	Schedules []app.Entry `json:"schedules"`
}

// Ledger is an app.Ledger in the folder that it names.
type Ledger string

func (l Ledger) path(name string) string { return filepath.Join(string(l), name) }

const (
	listFile = "list.json"
	maxList  = 32 << 20 // above the most schedules with the longest prompts, every byte escaped
)

// Read implements app.Ledger.
func (l Ledger) Read() ([]app.Entry, error) {
	entries, _, err := l.load()
	return entries, err
}

func (l Ledger) load() (entries []app.Entry, text []byte, err error) {
	text, err = disk.ReadFile(l.path(listFile), maxList)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	}
	var stored content
	if err == nil {
		err = json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &stored)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("read the schedules in %s: %w", l.path(listFile), err)
	}
	if stored.Version != version {
		return nil, nil, protocol.Errorf(protocol.CodeInvalid, "%s has format %d, and this Lintel reads %d", l.path(listFile), stored.Version, version)
	}
	return stored.Schedules, text, nil
}

// Change implements app.Ledger.
func (l Ledger) Change(edit func([]app.Entry) ([]app.Entry, error)) error {
	lock := flock.New(l.path("list.lock"))
	if err := errors.Join(os.MkdirAll(string(l), 0o700), lock.Lock()); err != nil {
		return fmt.Errorf("lock the schedules: %w", err)
	}
	defer lock.Close()
	entries, before, err := l.load()
	if err != nil {
		return err
	}
	if entries, err = edit(entries); err != nil {
		return err
	}
	after, err := json.MarshalIndent(content{version, entries}, "", "  ")
	if err == nil && !bytes.Equal(before, after) {
		err = disk.Replace(l.path(listFile), after, disk.Synced)
	}
	if err != nil {
		return fmt.Errorf("save the schedules: %w", err)
	}
	return nil
}

// Hold implements app.Ledger.
func (l Ledger) Hold(id string) (release func(), err error) {
	token := flock.New(l.path(filepath.Base(id) + ".run"))
	held, err := token.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock schedule %s: %w", id, err)
	}
	if !held {
		return nil, nil
	}
	return func() {
		token.Close()
		os.Remove(token.Path())
	}, nil
}
