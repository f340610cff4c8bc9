package adapters

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/uuid"

	"github.com/lintel/lintel/contracts/protocol"
	disk "github.com/lintel/lintel/modules/disk/contract"
	"github.com/lintel/lintel/modules/script/domain"
)

// The files of a run. It is running while a process holds its lock, and ends when it sees its stop file.
const (
	journalFile = ".jsonl"
	lockFile    = ".lock"
	stopFile    = ".stop"
)

const (
	maxListed = 50
	glance    = 50 * time.Millisecond
	stopWait  = 15 * time.Second
)

// Journals keeps the runs of the folder Cwd in Lintel's state folder.
type Journals struct{ Home, Cwd string }

func (j Journals) root() string   { return filepath.Join(j.Home, "workflows", "runs") }
func (j Journals) folder() string { return filepath.Join(j.root(), domain.Digest(j.Cwd)) }

// find gives the path of a run's files without their extension, in whichever folder it ran.
func (j Journals) find(id string) (string, error) {
	if uuid.Validate(id) == nil {
		if found, _ := fs.Glob(os.DirFS(j.root()), "*/"+id+journalFile); len(found) > 0 {
			return filepath.Join(j.root(), strings.TrimSuffix(found[0], journalFile)), nil
		}
	}
	return "", protocol.Errorf(protocol.CodeNotFound, "there is no workflow run %q", id)
}

// Create implements app.Journals.
func (j Journals) Create(first domain.Record) (string, error) {
	id := uuid.Must(uuid.NewV7()).String() // they sort by time
	line, err := json.Marshal(first)
	if err == nil {
		err = disk.Replace(filepath.Join(j.folder(), id+journalFile), append(line, '\n'), disk.Synced)
	}
	if err != nil {
		return "", fmt.Errorf("start a journal: %w", err)
	}
	return id, nil
}

// Read implements app.Journals.
func (j Journals) Read(id string) (domain.History, error) {
	stem, err := j.find(id)
	if err != nil {
		return domain.History{}, err
	}
	return look(stem)
}

// look reads a run that another process may hold.
func look(stem string) (domain.History, error) {
	lock := flock.New(stem + lockFile)
	free, err := lock.TryRLock()
	if err == nil {
		err = lock.Close()
	}
	if err != nil {
		return domain.History{}, fmt.Errorf("look at a run's lock: %w", err)
	}
	history, _, err := readJournal(stem)
	if !free && history.Run.Status == protocol.WorkflowStopped {
		history.Run.Status = protocol.WorkflowRunning
	}
	return history, err
}

// List implements app.Journals. A damaged journal shows as a failed run.
func (j Journals) List() ([]protocol.WorkflowRun, error) {
	entries, err := os.ReadDir(j.folder())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list the runs: %w", err)
	}
	runs := []protocol.WorkflowRun{}
	for _, entry := range slices.Backward(entries) {
		if id, ok := strings.CutSuffix(entry.Name(), journalFile); ok && len(runs) < maxListed {
			history, err := look(filepath.Join(j.folder(), id))
			if err != nil {
				history.Run.ID, history.Run.Status, history.Run.Error = id, protocol.WorkflowFailed, err.Error()
			}
			runs = append(runs, history.Run)
		}
	}
	return runs, nil
}

// Stop implements app.Journals.
func (j Journals) Stop(ctx context.Context, id string) (protocol.WorkflowRun, error) {
	stem, err := j.find(id)
	if err != nil {
		return protocol.WorkflowRun{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, stopWait)
	defer cancel()
	lock := flock.New(stem + lockFile)
	defer lock.Close()
	// The file is written anew each time, because a run that is just starting clears it.
	for free := false; !free; {
		if free, err = lock.TryRLock(); err == nil && !free {
			err = errors.Join(os.WriteFile(stem+stopFile, nil, 0o600), ctx.Err())
			time.Sleep(glance)
		}
		if err != nil {
			return protocol.WorkflowRun{}, fmt.Errorf("stop run %s: %w", id, err)
		}
	}
	history, _, err := readJournal(stem)
	return history.Run, err
}
