package adapters

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/lintel/lintel/contracts/protocol"
)

const (
	tornSuffix = ".torn"
	lockGrace  = 250 * time.Millisecond
)

var errLocked = protocol.Errorf(protocol.CodeConflict, "it is open in another session; close that, or fork the thread")

// file is a log on disk: an app.Medium if it was opened for writing, and else an app.Source.
type file struct {
	*os.File
	values *values
	// size is -1 after a failed write.
	size   int64
	locked bool
	// named says that the folder's entry for the log is synced.
	named bool
}

func (s *store) create(id, path string) (*file, error) {
	if err := os.MkdirAll(s.logs(), 0o700); err != nil {
		return nil, err
	}
	log, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	f := &file{File: log, values: s.values(id), locked: true}
	if err := lock(log); err != nil {
		return nil, cmp.Or(err, f.remove())
	}
	return f, nil
}

func (s *store) open(id string, flag int) (*file, error) {
	if !validID(id) {
		return nil, errUnknown
	}
	log, err := os.OpenFile(s.path(id), flag, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errUnknown
	} else if err != nil {
		return nil, err
	}
	f := &file{File: log, values: s.values(id), locked: flag == os.O_RDWR}
	if f.locked {
		if err := inherit(log); err != nil {
			return nil, cmp.Or(err, log.Close())
		}
		if _, err := os.Stat(log.Name()); errors.Is(err, fs.ErrNotExist) { // the lock's last holder deleted it
			return nil, cmp.Or(errUnknown, f.Close())
		}
	}
	if f.size, err = log.Seek(0, io.SeekEnd); err != nil {
		return nil, cmp.Or(err, f.Close())
	}
	return f, nil
}

// inherit takes the lock from a writer that may just have been killed. A child that it was starting shares
// its descriptor, and so its lock, for a moment longer.
func inherit(log *os.File) error {
	for end := time.Now().Add(lockGrace); ; time.Sleep(lockGrace / 50) {
		if err := lock(log); !errors.Is(err, errLocked) || time.Now().After(end) {
			return err
		}
	}
}

func (f *file) Value(hash string) ([]byte, error) { return f.values.read(hash) }

func (f *file) Keep(hash string, value []byte) error { return f.values.keep(hash, value) }

func (f *file) Extend(size int64, line []byte) error {
	if f.size != size {
		if err := f.setAside(size); err != nil {
			return err
		}
	}
	if _, err := f.WriteAt(line, size); err != nil {
		f.size = -1
		return err
	}
	f.size = size + int64(len(line))
	return nil
}

// setAside moves what follows the first size bytes to a file beside the log.
func (f *file) setAside(size int64) error {
	end, err := f.Seek(0, io.SeekEnd)
	if err != nil || end == size {
		return err
	}
	if end < size {
		return errors.New("another program has shortened the log")
	}
	aside, err := os.OpenFile(f.Name()+tornSuffix, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	if _, err = io.Copy(aside, io.NewSectionReader(f, size, end-size)); err == nil {
		_, err = aside.WriteString("\n")
	}
	if err := cmp.Or(err, aside.Close()); err != nil {
		return err
	}
	return f.Truncate(size)
}

func (f *file) Sync() error {
	if err := f.values.sync(); err != nil {
		return err
	}
	if err := f.File.Sync(); err != nil || f.named {
		return err
	}
	err := syncFolder(filepath.Dir(f.Name()))
	f.named = err == nil
	return err
}

func (f *file) Close() error {
	if f.locked {
		unlock(f.File)
	}
	return f.File.Close()
}

// remove closes a locked log, and deletes it with its values.
func (f *file) remove() error {
	if err := removeLocked(f); err != nil {
		return err
	}
	return f.values.remove()
}
