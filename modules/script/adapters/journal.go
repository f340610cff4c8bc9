package adapters

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/script/app"
	"github.com/lintel/lintel/modules/script/domain"
)

// lockWait outlasts another process's look at the lock.
const lockWait = 4 * glance

// journal is a run's file, held against all other processes.
type journal struct {
	file   *os.File
	lock   *flock.Flock
	cancel context.CancelCauseFunc
	// broken keeps any line from following one that was written in part.
	broken error
}

// Open implements app.Journals.
func (j Journals) Open(ctx context.Context, id string) (_ context.Context, _ app.Journal, history domain.History, err error) {
	stem, err := j.find(id)
	if err != nil {
		return nil, nil, history, err
	}
	held := &journal{lock: flock.New(stem + lockFile)}
	brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), lockWait)
	defer cancel()
	if _, err := held.lock.TryLockContext(brief, glance/10); errors.Is(err, context.DeadlineExceeded) {
		return nil, nil, history, protocol.Errorf(protocol.CodeConflict, "run %s is still running", id)
	} else if err != nil {
		return nil, nil, history, fmt.Errorf("lock run %s: %w", id, err)
	}
	if history, err = held.open(stem, j.Cwd); err != nil {
		return nil, nil, history, errors.Join(err, held.lock.Close())
	}
	_ = os.Remove(stem + stopFile) // it was meant for an earlier attempt
	ctx, held.cancel = context.WithCancelCause(ctx)
	go held.watch(ctx, stem+stopFile)
	return ctx, held, history, nil
}

func (j *journal) open(stem, cwd string) (domain.History, error) {
	history, whole, err := readJournal(stem)
	if err != nil {
		return history, err
	}
	if history.Run.Cwd != cwd {
		return history, protocol.Errorf(protocol.CodeConflict, "run %s belongs to the folder %s", history.Run.ID, history.Run.Cwd)
	}
	if err = os.Truncate(stem+journalFile, whole); err == nil {
		j.file, err = os.OpenFile(stem+journalFile, os.O_WRONLY|os.O_APPEND, 0)
	}
	return history, err
}

func (j *journal) watch(ctx context.Context, stop string) {
	for tick := time.Tick(2 * glance); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			if os.Remove(stop) == nil {
				j.cancel(errors.New("it was told to stop"))
			}
		}
	}
}

// Append implements app.Journal.
func (j *journal) Append(record domain.Record) error {
	if j.broken == nil {
		if err := cmp.Or(json.NewEncoder(j.file).Encode(record), j.file.Sync()); err != nil {
			j.broken = fmt.Errorf("write the run's journal: %w", err)
		}
	}
	return j.broken
}

// Close implements app.Journal.
func (j *journal) Close() error {
	j.cancel(nil)
	return errors.Join(j.file.Close(), j.lock.Close())
}

// readJournal also gives the size of the whole lines. A last line that a kill cut short was never acted on.
func readJournal(stem string) (history domain.History, whole int64, err error) {
	history.Run.ID = filepath.Base(stem)
	file, err := os.Open(stem + journalFile)
	if err != nil {
		return history, 0, fmt.Errorf("read a run's journal: %w", err)
	}
	defer file.Close()
	lines := bufio.NewReader(file)
	for n := 1; ; n++ {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) && n > 1 {
			return history, whole, nil
		}
		var record domain.Record
		if err == nil {
			err = json.Unmarshal(line, &record)
		}
		if err == nil && n == 1 && (record.Start == nil || record.Start.Format != domain.Format) {
			err = errors.New("it is not in this version's format")
		}
		if err != nil {
			return history, 0, fmt.Errorf("read line %d of %s: %w", n, file.Name(), err)
		}
		history.Apply(record)
		whole += int64(len(line))
	}
}
