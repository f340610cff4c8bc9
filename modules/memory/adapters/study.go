package adapters

import (
	"encoding/json"
	"fmt"
	"os"
	"path"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/memory/app"
)

func (s Store) progressFile() string { return "state/" + path.Base(s.project()) + ".json" }

// Resume implements app.Study.
func (s Store) Resume() (progress app.Progress, end func(), err error) {
	lock, err := s.lock(path.Base(s.project()))
	if err != nil {
		return progress, nil, err
	}
	if held, err := lock.TryLock(); err != nil {
		return progress, nil, fmt.Errorf("lock the learning: %w", err)
	} else if !held {
		return progress, nil, protocol.Errorf(protocol.CodeConflict, "another Lintel is learning from this project's threads")
	}
	text, err := s.read(s.progressFile())
	if err == nil && text != "" {
		err = json.Unmarshal([]byte(text), &progress)
	}
	if err != nil {
		lock.Close()
		return progress, nil, fmt.Errorf("read %s: %w", s.path(s.progressFile()), err)
	}
	if progress.Seen == nil {
		progress.Seen = map[string]app.Mark{}
	}
	return progress, func() { lock.Close() }, nil
}

// Record implements app.Study.
func (s Store) Record(progress app.Progress) error {
	text, err := json.Marshal(progress)
	if err == nil {
		err = s.write(s.progressFile(), string(text))
	}
	if err != nil {
		return fmt.Errorf("save how far learning has come: %w", err)
	}
	return nil
}

// Covers implements app.Study. A folder that is gone may have been a repository of its own, so it is
// part of no project.
func (s Store) Covers(dir string) bool {
	_, err := os.Stat(dir)
	return err == nil && projectFolder(dir) == s.project()
}
