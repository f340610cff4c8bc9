// Package adapters keeps threads in files, finds them through SQLite, and prints them.
package adapters

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/storage/app"
	storage "github.com/lintel/lintel/modules/storage/contract"
)

const logSuffix = ".jsonl"

type store struct {
	home string
	// ephemeral maps an id to its *memory.
	ephemeral sync.Map
}

// New opens the store under Lintel's state folder, and touches nothing yet.
func New(home string) storage.Store { return &store{home: home} }

// validID admits what means one file of the folder on every system.
func validID(id string) bool {
	return len(id) <= 64 && strings.Trim(id, "0123456789abcdefghijklmnopqrstuvwxyz-_") == "" && filepath.IsLocal(id)
}

var errUnknown = protocol.Errorf(protocol.CodeNotFound, "no such thread")

// failed names the operation, also in the message of a refusal, which is all that a client gets.
func failed(verb, id string, err error) error {
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*protocol.Error](err); ok {
		return protocol.Errorf(refusal.Code, "%s thread %q: %v", verb, id, err)
	}
	return fmt.Errorf("%s thread %q: %w", verb, id, err)
}

func (s *store) logs() string { return filepath.Join(s.home, "threads") }

func (s *store) path(id string) string { return filepath.Join(s.logs(), id+logSuffix) }

func (s *store) memory(id string) *memory {
	found, _ := s.ephemeral.Load(id)
	m, _ := found.(*memory)
	return m
}

func (s *store) checkNew(id string) error {
	if !validID(id) {
		return protocol.Errorf(protocol.CodeInvalid, "an id is up to 64 lower-case letters, digits and hyphens")
	}
	if _, err := os.Lstat(s.path(id)); err == nil || s.memory(id) != nil {
		return protocol.Errorf(protocol.CodeConflict, "it exists already")
	}
	return nil
}

func (s *store) Create(header storage.Header) (_ storage.Log, _ storage.State, err error) {
	id := header.Thread.ID
	defer func() { err = failed("create", id, err) }()
	if err := s.checkNew(id); err != nil {
		return nil, storage.State{}, err
	}
	if header.Thread.Ephemeral {
		m := s.newMemory(id)
		m.open.Store(true)
		log, state, err := app.Create(m, "", header)
		if err != nil {
			return nil, state, cmp.Or(err, m.Close())
		}
		return log, state, nil
	}
	f, err := s.create(id, s.path(id))
	if err != nil {
		return nil, storage.State{}, err
	}
	log, state, err := app.Create(f, f.Name(), header)
	if err != nil {
		return nil, state, cmp.Or(err, f.remove())
	}
	return log, state, nil
}

func (s *store) Open(id string) (_ storage.Log, _ storage.State, err error) {
	defer func() { err = failed("open", id, err) }()
	var medium app.Medium
	var path string
	var size int64
	if m := s.memory(id); m != nil {
		if m.open.Swap(true) {
			return nil, storage.State{}, errLocked
		}
		medium, size = m, m.size()
	} else {
		f, err := s.open(id, os.O_RDWR)
		if err != nil {
			return nil, storage.State{}, err
		}
		medium, path, size = f, f.Name(), f.size
	}
	log, state, err := app.Open(medium, path, size)
	if err != nil {
		return nil, state, cmp.Or(err, medium.Close())
	}
	return log, state, nil
}

// read lends out a thread's log as it is now.
func (s *store) read(id string, use func(app.Reader) error) error {
	if m := s.memory(id); m != nil {
		return use(app.Reader{Source: m, Size: m.size()})
	}
	f, err := s.open(id, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer f.Close()
	return use(app.Reader{Source: f, Size: f.size})
}

func (s *store) Read(id string, turns bool) (thread protocol.Thread, err error) {
	err = s.read(id, func(r app.Reader) error {
		summary, err := r.Summary()
		if thread = summary.Thread; err == nil && turns {
			thread.Turns, err = r.Turns()
		}
		return err
	})
	if err == nil && !thread.Ephemeral {
		thread.Path = s.path(id)
	}
	return thread, failed("read", id, err)
}

func (s *store) Turns(params protocol.ThreadTurnsListParams) (page protocol.Page[protocol.Turn], err error) {
	err = s.read(params.ThreadID, func(r app.Reader) (err error) {
		page, err = r.Page(params)
		return err
	})
	return page, failed("read", params.ThreadID, err)
}

func (s *store) Records(id string) iter.Seq2[storage.Record, error] {
	return func(yield func(storage.Record, error) bool) {
		err := s.read(id, func(r app.Reader) error {
			for record, err := range r.Records {
				if err != nil || !yield(record, nil) {
					return err
				}
			}
			return nil
		})
		if err != nil {
			yield(storage.Record{}, failed("read", id, err))
		}
	}
}

// Fork copies bytes, which keeps every reference true, and adds a Thread record with the new id.
func (s *store) Fork(id, lastTurnID, newID string) error {
	if err := s.checkNew(newID); err != nil {
		return failed("create", newID, err)
	}
	return failed("fork", id, s.read(id, func(r app.Reader) error {
		r, err := r.Until(lastTurnID)
		if err != nil {
			return err
		}
		if from, ok := r.Source.(*memory); ok {
			m := s.newMemory(newID)
			m.copy(from, r.Size)
			return becomeFork(m, r.Size, id, newID)
		}
		// The copy gets its name only when it is whole.
		f, err := s.create(newID, s.path(newID)+".new")
		if err != nil {
			return err
		}
		if f.size, err = io.Copy(f, io.NewSectionReader(r, 0, r.Size)); err == nil {
			err = f.values.share(s.values(id), r)
		}
		if err == nil {
			err = becomeFork(f, r.Size, id, newID)
		}
		if err != nil {
			return cmp.Or(err, f.remove())
		}
		if err := cmp.Or(f.Close(), os.Rename(f.Name(), s.path(newID))); err != nil {
			return err
		}
		return syncFolder(s.logs())
	}))
}

func becomeFork(medium app.Medium, size int64, from, id string) error {
	log, state, err := app.Open(medium, "", size)
	if err != nil {
		return err
	}
	thread := state.Thread
	thread.ID, thread.ForkedFromID, thread.ParentThreadID = id, from, ""
	thread.Archived, thread.CreatedAt = false, time.Now().Unix()
	return cmp.Or(log.Append(storage.Record{Thread: &thread}), log.Sync())
}
