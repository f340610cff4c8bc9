package adapters

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/lintel/lintel/modules/config/domain"
	disk "github.com/lintel/lintel/modules/disk/contract"
)

const (
	maxEntries    = 2000
	maxFileBytes  = 1 << 20
	maxTotalBytes = 16 << 20
)

// snapshot collects a project's files. A link counts as the content that it leads to, so that a
// change there ends the trust; os.Root refuses one that leaves the project.
type snapshot struct {
	root           *os.Root
	homes          []os.FileInfo
	files          map[string][]byte
	entries, bytes int
}

func (l loader) readProject(dir string, names []string) (map[string][]byte, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, unreadable(dir, err)
	}
	defer root.Close()
	s := snapshot{root: root, homes: l.homes(), files: map[string][]byte{}}
	for len(names) > 0 {
		name := names[0]
		children, err := s.add(name)
		if err != nil {
			// The repository chose this name, which may hold terminal escapes.
			return nil, unreadable(strconv.Quote(filepath.Join(dir, name)), err)
		}
		names = names[1:]
		for _, child := range children {
			names = append(names, name+"/"+child)
		}
	}
	scripts := Scripts(dir, string(s.files[projectFolder+"/"+settingsFile])+"\n"+string(s.files[mcpFile]))
	maps.Copy(scripts, s.files)
	return scripts, nil
}

// add records a file, or returns the names in a folder.
func (s *snapshot) add(name string) ([]string, error) {
	file, err := s.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a named pipe would block
	if err != nil {
		if _, notLink := s.root.Readlink(name); notLink == nil {
			return nil, errors.New("a link must be relative and lead to a readable file or folder inside the project")
		}
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case isAny(info, s.homes):
		return nil, nil
	case info.IsDir():
		children, err := file.Readdirnames(-1)
		if s.entries += len(children); s.entries > maxEntries {
			return nil, fmt.Errorf("the project's settings have more than %d files and folders", maxEntries)
		}
		return children, err
	}
	data, err := disk.ReadRegular(file, maxFileBytes)
	if err != nil {
		return nil, err
	}
	s.files[name] = data
	if s.bytes += len(data); s.bytes > maxTotalBytes {
		return nil, fmt.Errorf("the project's settings are larger than %d MiB in all", maxTotalBytes>>20)
	}
	return nil, nil
}

func unreadable(path string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return domain.Invalid(path, "cannot read settings: %v", err)
}
