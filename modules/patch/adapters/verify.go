package adapters

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	patch "github.com/lintel/lintel/modules/patch/contract"
)

// job is a change with what stands at its path now.
type job struct {
	patch.Change
	info   fs.FileInfo // nil where nothing is, or will be once the plan's deletions are done
	staged string      // the new content under a temporary name, if it is to be renamed into place
	// blocked says that a folder, or a file above the path, must go before the path can be written.
	blocked bool
}

func stale(path string) error {
	return patch.Refuse("%s changed on disk after the edit was planned, so nothing was written; read it again", path)
}

// survey checks a plan against the disk.
type survey struct {
	deleted map[string]bool
	folders map[string]bool // whether each is a real folder now
}

// verify returns the plan's jobs if every path is as the plan found it.
func verify(plan patch.Plan) ([]job, error) {
	s := survey{deleted: map[string]bool{}, folders: map[string]bool{}}
	for _, c := range plan.Changes {
		s.deleted[c.Path] = c.Before != nil && c.After == nil
	}
	jobs := make([]job, 0, len(plan.Changes))
	written := map[any]patch.Change{}
	for _, c := range plan.Changes {
		if c.Before == nil && c.After == nil {
			continue
		}
		info, err := s.check(c)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, job{Change: c, info: info, blocked: info != nil && info.IsDir() || s.underDeleted(c.Path)})
		if c.Before == nil || c.After == nil {
			continue
		}
		id, _ := identify(c.Path, info)
		if twin, ok := written[id]; ok && !bytes.Equal(twin.After.Data, c.After.Data) {
			return nil, patch.Refuse("%s and %s are one file; make all its changes under one name", twin.Path, c.Path)
		}
		written[id] = c
	}
	return jobs, nil
}

func (s survey) underDeleted(path string) bool {
	parent := filepath.Dir(path)
	return parent != path && (s.deleted[parent] || s.underDeleted(parent))
}

func (s survey) check(c patch.Change) (fs.FileInfo, error) {
	reachable, err := s.isFolder(filepath.Dir(c.Path))
	if err != nil {
		return nil, err
	}
	var info fs.FileInfo
	if reachable {
		if info, err = os.Lstat(c.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	switch {
	case info == nil && c.Before == nil:
		return nil, nil
	case info != nil && c.Before != nil:
		if same, err := holds(c.Path, info, c.Before); same || err != nil {
			return info, err
		}
	case info != nil && info.IsDir():
		// A file may replace a folder that the plan empties.
		return info, filepath.WalkDir(c.Path, func(path string, e fs.DirEntry, err error) error {
			if err == nil && !e.IsDir() && !s.deleted[path] {
				return patch.Refuse("%s cannot become a file while it holds %s", c.Path, path)
			}
			return err
		})
	}
	return nil, stale(c.Path)
}

// isFolder refuses a path through a link or file that the plan does not delete: a write there would
// land somewhere that nobody approved.
func (s survey) isFolder(path string) (bool, error) {
	is, known := s.folders[path]
	if parent := filepath.Dir(path); known || parent == path {
		return is || !known, nil
	} else if is, err := s.isFolder(parent); !is || s.deleted[path] {
		return false, err
	}
	info, err := os.Lstat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	if err == nil && !info.IsDir() {
		return false, stale(path)
	}
	s.folders[path] = err == nil
	return err == nil, nil
}
