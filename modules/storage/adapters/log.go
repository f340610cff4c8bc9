// Package adapters keeps thread logs as JSON Lines files.
package adapters

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	storage "github.com/lintel/lintel/modules/storage/contract"
)

// Store is a storage.Store under Lintel's state folder.
type Store struct {
	storage.Store
	Home string
}

// New opens the store under Lintel's state folder, and touches nothing yet.
func New(home string) storage.Store { return Store{Home: home} }

// Create implements storage.Store.
func (s Store) Create(header storage.Header) (storage.Log, storage.State, error) {
	dir := filepath.Join(s.Home, "threads")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, storage.State{}, fmt.Errorf("create the thread log: %w", err)
	}
	file, err := os.OpenFile(filepath.Join(dir, header.Thread.ID+".jsonl"), os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o600)
	if err != nil {
		return nil, storage.State{}, fmt.Errorf("create the thread log: %w", err)
	}
	header.Version = storage.Version
	l := log{file: file}
	if err := l.Append(storage.Record{Time: time.Now(), Header: &header}); err != nil {
		file.Close()
		return nil, storage.State{}, err
	}
	header.Thread.Path = file.Name()
	return l, storage.State{Header: header}, nil
}

type log struct {
	storage.Log
	file *os.File
}

func (l log) Sync() error { return l.file.Sync() }

func (l log) Close() error { return l.file.Close() }

func (l log) Append(record storage.Record) error {
	if err := json.NewEncoder(l.file).Encode(record); err != nil {
		return fmt.Errorf("append to the thread log: %w", err)
	}
	return nil
}
