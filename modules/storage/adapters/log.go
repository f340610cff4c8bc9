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
type Store struct{ Home string }

// Create implements storage.Store.
func (s Store) Create(header storage.Header) (storage.Log, error) {
	dir := filepath.Join(s.Home, "threads")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("create the thread log: %w", err)
	}
	file, err := os.OpenFile(filepath.Join(dir, header.Thread.ID+".jsonl"), os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o600)
	if err != nil {
		return nil, fmt.Errorf("create the thread log: %w", err)
	}
	header.Version = storage.Version
	l := log{file}
	if err := l.Append(storage.Record{Time: time.Now(), Header: &header}); err != nil {
		file.Close()
		return nil, err
	}
	return l, nil
}

type log struct{ *os.File }

func (l log) Path() string { return l.Name() }

func (l log) Append(record storage.Record) error {
	if err := json.NewEncoder(l).Encode(record); err != nil {
		return fmt.Errorf("append to the thread log: %w", err)
	}
	return nil
}
