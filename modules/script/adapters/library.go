package adapters

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	disk "github.com/lintel/lintel/modules/disk/contract"
	"github.com/lintel/lintel/modules/script/domain"
)

const (
	projectFolder = ".lintel/workflows/"
	extension     = ".js"
)

// Library is the user's workflows, and those of a repository that the user trusts. The user's win.
type Library struct {
	// Home is Lintel's state folder.
	Home string
	// Project gives the repository's own files, by their paths from its root.
	Project func() (files map[string][]byte, trusted bool, err error)
}

func (l Library) path(parts ...string) string {
	return filepath.Join(l.Home, "workflows", filepath.Join(parts...))
}

// List implements app.Library.
func (l Library) List() ([]protocol.Workflow, error) {
	files, trusted, err := l.Project()
	if err != nil {
		return nil, err
	}
	found := map[string]protocol.Workflow{}
	for path, source := range files {
		if file, ok := strings.CutPrefix(path, projectFolder); ok && trusted && nameOf(file) != "" {
			found[nameOf(file)] = domain.Saved(nameOf(file), "project", source)
		}
	}
	entries, err := os.ReadDir(l.path())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list the workflows: %w", err)
	}
	for _, entry := range entries {
		if name := nameOf(entry.Name()); name != "" && isRegular(l.path(entry.Name())) {
			source, err := ReadScript(l.path(entry.Name()))
			if err != nil {
				return nil, err
			}
			found[name] = domain.Saved(name, "user", source)
		}
	}
	list := []protocol.Workflow{}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		list = append(list, found[name])
	}
	return list, nil
}

// isRegular follows links. Reading a pipe would wait for a writer.
func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// nameOf is empty for a file that holds no workflow.
func nameOf(file string) string {
	if name, ok := strings.CutSuffix(file, extension); ok && domain.CheckName(name) == nil {
		return name
	}
	return ""
}

// ReadScript reads no more of a file than shows that it is too large.
func ReadScript(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, protocol.Errorf(protocol.CodeInvalid, "read the script: %v", err)
	}
	defer file.Close()
	source, err := io.ReadAll(io.LimitReader(file, 4*domain.MaxSource))
	if err != nil {
		return nil, protocol.Errorf(protocol.CodeInvalid, "read the script: %v", err)
	}
	return source, nil
}

// Find implements app.Library.
func (l Library) Find(name string) (protocol.Workflow, error) {
	list, err := l.List()
	if err != nil {
		return protocol.Workflow{}, err
	}
	if i := slices.IndexFunc(list, func(w protocol.Workflow) bool { return w.Name == name }); i >= 0 {
		return list[i], nil
	}
	if files, trusted, _ := l.Project(); !trusted && files[projectFolder+name+extension] != nil {
		return protocol.Workflow{}, protocol.Errorf(protocol.CodeConflict, "the workflow %s is this repository's own, and does nothing until the user runs 'lintel trust'", name)
	}
	return protocol.Workflow{}, protocol.Errorf(protocol.CodeNotFound, "there is no workflow %q", name)
}

// Save implements app.Library.
func (l Library) Save(name, source string) error {
	if err := disk.Replace(l.path(name+extension), []byte(source), disk.Synced); err != nil {
		return fmt.Errorf("save the workflow %s: %w", name, err)
	}
	return nil
}

// Approved implements app.Library.
func (l Library) Approved(source string) bool {
	_, err := os.Stat(l.path("approved", domain.Digest(source)))
	return err == nil
}

// Approve implements app.Library.
func (l Library) Approve(source string) error {
	if err := disk.Replace(l.path("approved", domain.Digest(source)), nil, disk.Synced); err != nil {
		return fmt.Errorf("record the approval: %w", err)
	}
	return nil
}
