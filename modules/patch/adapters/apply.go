package adapters

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	patch "github.com/lintel/lintel/modules/patch/contract"
)

// applying keeps two plans of one process from both passing the check and then overwriting each other.
var applying sync.Mutex

// Apply implements patch.Engine.
func (e engine) Apply(plan patch.Plan) error {
	applying.Lock()
	defer applying.Unlock()
	jobs, err := verify(plan)
	if err != nil {
		return err
	}
	t := transaction{write: e.write}
	if err = t.run(jobs); err == nil {
		for _, path := range t.leftovers {
			_ = os.RemoveAll(path) // the plan is applied, whatever becomes of the old content
		}
		sweep(jobs)
		return nil
	}
	var failures error
	for _, undo := range slices.Backward(t.undo) {
		failures = errors.Join(failures, undo())
	}
	if failures != nil {
		return fmt.Errorf("%w; some files could not be put back: %w", err, failures)
	}
	return fmt.Errorf("%w; no file was changed", err)
}

// transaction is a series of writes that can be taken back. Old files are set aside, not removed,
// so that taking back needs no free space.
type transaction struct {
	write     func(step func() error) error
	undo      []func() error
	leftovers []string
	last      *job // nothing can fail after it, so its old content needs no keeping
	// moving holds the paths whose content may leave them before it has reached its new place.
	moving map[string]bool
}

// do performs a step and, if it succeeds, remembers its inverse.
func (t *transaction) do(step, undo func() error) error {
	err := t.write(step)
	if err == nil {
		t.undo = append(t.undo, undo)
	}
	return err
}

// run does the slow writes first and out of sight. Deletions come last, so that a kill cannot catch a moved
// file in neither place, unless a file and a folder change places.
func (t *transaction) run(jobs []job) error {
	phases := []func(*job) error{t.stage, t.put, t.removeFile}
	clearing := slices.ContainsFunc(jobs, func(j job) bool { return j.blocked })
	if clearing {
		phases = []func(*job) error{t.stage, t.removeFile, t.removeFolder, t.put}
	}
	sources := map[string]bool{}
	for _, j := range jobs {
		sources[j.MovedFrom] = true
	}
	t.moving = map[string]bool{}
	for _, j := range jobs {
		t.moving[j.Path] = clearing || sources[j.Path] && j.After != nil
	}
	if len(jobs) > 0 && !slices.ContainsFunc(jobs, func(j job) bool { return j.After == nil }) {
		t.last = &jobs[len(jobs)-1]
	}
	for _, phase := range phases {
		for i := range jobs {
			if err := phase(&jobs[i]); err != nil {
				return fmt.Errorf("write %s: %w", jobs[i].Path, err)
			}
		}
	}
	return nil
}

// stage writes a replacement beside its file. It leaves to be written in place a file that a rename
// would part from its hard links, owner or attributes, or whose folder is not writable.
func (t *transaction) stage(j *job) error {
	if j.Before == nil || j.After == nil {
		return nil
	}
	var old *job
	if !j.Before.IsLink() && !j.After.IsLink() {
		if _, linked := identify(j.Path, j.info); linked || bytes.Equal(j.Before.Data, j.After.Data) {
			return nil
		}
		old = j
	}
	staged := sibling(j.Path, roleNew)
	t.leftovers = append(t.leftovers, staged)
	err := t.create(staged, j.After, old)
	if err == nil {
		j.staged = staged
	} else if old != nil && errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}

// create makes a file where none is, with the owner and attributes of old if that is given.
func (t *transaction) create(path string, file *patch.File, old *job) error {
	remove := func() error {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	if file.IsLink() {
		return t.do(func() error { return os.Symlink(string(file.Data), path) }, remove)
	}
	var f *os.File
	err := t.do(func() (err error) {
		f, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		return err
	}, remove)
	if err != nil {
		return err
	}
	err = t.write(func() error {
		if old != nil {
			if err := errors.Join(inherit(f, old.info), copyAttributes(f, old.Path)); err != nil {
				return err
			}
		}
		if _, err := f.Write(file.Data); err != nil {
			return err
		}
		// Some file systems have no modes, and say so; the file then has the mode of all others there.
		if err := f.Chmod(file.Mode); !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, fs.ErrPermission) {
			return err
		}
		return nil
	})
	return errors.Join(err, f.Close())
}

func (t *transaction) removeFile(j *job) error {
	if j.After != nil {
		return nil
	}
	return t.setAside(j.Path, os.Rename)
}

func (t *transaction) removeFolder(j *job) error {
	if j.info == nil || !j.info.IsDir() {
		return nil
	}
	return t.setAside(j.Path, os.Rename)
}

// setAside keeps what is at path under a temporary name, which move gives it.
func (t *transaction) setAside(path string, move func(from, to string) error) error {
	aside := sibling(path, roleOld)
	if t.moving[path] {
		aside = sibling(path, roleOnly)
	}
	t.leftovers = append(t.leftovers, aside)
	return t.do(func() error { return move(path, aside) }, func() error {
		if err := os.Rename(aside, path); err != nil {
			_ = os.Rename(aside, sibling(path, roleOnly)) // out of the sweep's reach, if it can be
			return err
		}
		return os.RemoveAll(aside) // a rename between two names of one file leaves both
	})
}

func (t *transaction) put(j *job) error {
	switch {
	case j.After == nil:
		return nil
	case j.Before == nil:
		if err := t.makeFolder(filepath.Dir(j.Path)); err != nil {
			return err
		}
		return t.create(j.Path, j.After, nil)
	case j.staged == "":
		return t.overwrite(j)
	case j == t.last:
		return t.write(func() error { return os.Rename(j.staged, j.Path) })
	}
	// With a hard link as the copy, there is no moment at which the path holds nothing.
	err := t.setAside(j.Path, func(from, to string) error {
		if !j.Before.IsLink() && os.Link(from, to) == nil {
			return nil
		}
		return os.Rename(from, to)
	})
	if err != nil {
		return err
	}
	return t.write(func() error { return os.Rename(j.staged, j.Path) })
}

func (t *transaction) makeFolder(path string) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) || path == filepath.Dir(path) {
		return err
	}
	if err := t.makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	return t.do(func() error { return os.Mkdir(path, 0o777) }, func() error { return os.Remove(path) })
}

// overwrite changes a file in place.
func (t *transaction) overwrite(j *job) error {
	if !bytes.Equal(j.Before.Data, j.After.Data) {
		// The inverse is due as soon as the file can be opened, since a write may fail half-way.
		err := t.do(func() error { return withFile(j.Path, func(*os.File) error { return nil }) },
			func() error { return rewrite(j.Path, j.Before.Data) })
		if err == nil {
			err = t.write(func() error { return rewrite(j.Path, j.After.Data) })
		}
		if err != nil {
			return err
		}
	}
	if j.Before.Mode == j.After.Mode {
		return nil
	}
	return t.do(func() error { return os.Chmod(j.Path, j.After.Mode) }, func() error { return os.Chmod(j.Path, j.info.Mode()) })
}

// rewrite truncates last, so that the old content keeps its space on the disk until the new is there.
func rewrite(path string, data []byte) error {
	return withFile(path, func(f *os.File) error {
		if _, err := f.Write(data); err != nil {
			return err
		}
		return f.Truncate(int64(len(data)))
	})
}

func withFile(path string, use func(*os.File) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY|openAsIs, 0)
	if err != nil {
		return err
	}
	return errors.Join(use(f), f.Close())
}
