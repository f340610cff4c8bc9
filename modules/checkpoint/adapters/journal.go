package adapters

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/lintel/lintel/modules/checkpoint/domain"
	patch "github.com/lintel/lintel/modules/patch/contract"
)

// pulse is how often a journal is touched while commands run, so that a kill can be dated.
const pulse = 100 * time.Millisecond

// journal is the record of a turn that has not ended. It is written ahead of each change, and its lock
// shows that its process lives.
type journal struct {
	*domain.Record
	store *store
	key   key
	file  *os.File
	lock  *flock.Flock
}

// openJournal gives nil if another has the journal open.
func (s *store) openJournal(k key, flags int) (*journal, error) {
	lock := flock.New(s.path("open", k.String()+".lock"))
	if locked, err := lock.TryLock(); !locked {
		return nil, err
	}
	file, err := os.OpenFile(s.journalPath("open", k), os.O_WRONLY|os.O_APPEND|flags, 0o600)
	if err != nil {
		return nil, errors.Join(err, lock.Close(), os.Remove(lock.Path()))
	}
	return &journal{&domain.Record{}, s, k, file, lock}, nil
}

func (j *journal) basePath() string { return j.store.path("open", j.key.String()+".base") }

func (j *journal) write(line domain.Line) error {
	j.Add(line)
	text, err := json.Marshal(line)
	if err == nil {
		_, err = j.file.Write(append(text, '\n'))
	}
	return err
}

// follow returns what a scan must look at although the ignore rules or the roots leave it out: what
// edits wrote, and what the turn has hidden by changing those rules.
func (j *journal) follow(base domain.Snapshot) func(domain.Snapshot) []string {
	planned := slices.Clone(j.Planned)
	return func(now domain.Snapshot) (paths []string) {
		for path, entry := range base.Entries {
			if !entry.Skipped && !now.Covers(path) {
				paths = append(paths, path)
			}
		}
		for _, step := range planned {
			if path := string(step.Path); !now.Covers(path) {
				paths = append(paths, path)
			}
		}
		// An ignored folder stays unknown as a whole.
		return slices.DeleteFunc(paths, func(path string) bool {
			entry, _ := look(path)
			return entry.Mode.IsDir() || !reachable(path) && entry != domain.Entry{}
		})
	}
}

// account writes down what commands changed between two snapshots.
func (j *journal) account(base, now domain.Snapshot) error {
	var line domain.Line
	if j.Unscanned() {
		line = j.Blame(base, now).All()
		line.Found = j.withoutOthersEdits(line.Found, base.Taken)
	}
	line.Scanned = true
	return j.write(line)
}

// withoutOthersEdits drops what the edits of another thread did while this turn's commands ran.
func (j *journal) withoutOthersEdits(found []domain.Step, since int64) []domain.Step {
	if len(found) == 0 {
		return nil
	}
	theirs := map[domain.Step]bool{}
	for _, folder := range []string{"open", "turns"} {
		keys, _ := j.store.list(folder)
		for _, k := range keys {
			if k.thread == j.key.thread {
				continue
			}
			if entry, _ := look(j.store.journalPath(folder, k)); entry.Modified+int64(pulse) >= since {
				other, _ := j.store.record(folder, k)
				for _, step := range slices.Concat(other.Planned, domain.Net(other.Planned)) {
					theirs[step] = true
				}
			}
		}
	}
	return slices.DeleteFunc(found, func(step domain.Step) bool { return theirs[step] })
}

// close files the journal among the finished turns, unless the turn changed nothing.
func (j *journal) close() error {
	path, finished := j.file.Name(), j.store.journalPath("turns", j.key)
	err := j.file.Close()
	if len(domain.Net(j.Steps)) == 0 {
		err = errors.Join(err, os.Remove(path))
	} else {
		err = errors.Join(err, os.MkdirAll(filepath.Dir(finished), 0o700), os.Rename(path, finished))
	}
	_ = os.Remove(j.basePath()) // a turn without commands has none
	err = errors.Join(err, j.lock.Close())
	_ = os.Remove(j.lock.Path())
	return err
}

// recover ends the turns of processes that were killed, and returns the turns that still run.
func (s *store) recover(ctx context.Context) (live []key, err error) {
	keys, err := s.list("open")
	for _, k := range keys {
		j, err := s.openJournal(k, 0)
		switch {
		case errors.Is(err, fs.ErrNotExist): // it has just ended
		case err != nil:
			return nil, err
		case j == nil:
			live = append(live, k)
		default:
			if err := j.resume(ctx); err != nil {
				return nil, errors.Join(err, j.file.Close(), j.lock.Close())
			}
			if err := j.close(); err != nil {
				return nil, err
			}
		}
	}
	return live, err
}

// resume accounts for the commands of a killed turn. Its journal stays as it is unless that succeeds.
func (j *journal) resume(ctx context.Context) error {
	lastAlive, _ := look(j.file.Name())
	text, err := os.ReadFile(j.file.Name())
	if err != nil {
		return err
	}
	text = text[:bytes.LastIndexByte(text, '\n')+1]
	j.Record = domain.ReadRecord(text)
	j.Add(domain.Line{Closed: lastAlive.Modified + int64(2*pulse)})
	j.removeLeftovers()
	if !j.Unscanned() {
		return nil
	}
	base := loadSnapshot(j.basePath())
	now, failure := j.store.snapshot(ctx, j.Roots, base, j.follow(base))
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := os.Truncate(j.file.Name(), int64(len(text))); err != nil {
		return err
	}
	if failure != nil {
		return j.write(domain.Line{Note: uncovered(failure).Error()})
	}
	return errors.Join(j.account(base, now), j.write(domain.Line{Note: "the turn was cut short, so files deleted since then count as deleted by it"}))
}

// removeLeftovers clears away the temporary files of an edit that the kill cut short, wherever the file
// itself is whole: the store has both of its versions.
func (j *journal) removeLeftovers() {
	folders := map[string]map[string]domain.Step{}
	for _, step := range j.Planned {
		dir, name := filepath.Split(string(step.Path))
		if folders[dir] == nil {
			folders[dir] = map[string]domain.Step{}
		}
		folders[dir][name] = step
	}
	for dir, steps := range folders {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			rest, temporary := strings.CutPrefix(entry.Name(), patch.TempPrefix)
			if parts := strings.SplitN(rest, ".", 3); temporary && len(parts) == 3 {
				step, planned := steps[parts[2]]
				if now, known := present(string(step.Path)); planned && known && (now == step.Before || now == step.After) {
					_ = os.Remove(filepath.Join(dir, entry.Name())) // it does no harm if it stays
				}
			}
		}
	}
}
