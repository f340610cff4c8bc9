package adapters

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	patch "github.com/lintel/lintel/modules/patch/contract"
)

// disk reads the file system for the planner.
type disk struct{}

func (disk) Link(path string) (string, bool) {
	target, err := os.Readlink(path)
	return target, err == nil
}

func (disk) NewFileMode() fs.FileMode { return 0o666 &^ umask }

func (disk) Read(path string) (*patch.File, error) {
	info, err := os.Lstat(path)
	switch {
	case underFile(path, err):
		return nil, patch.Refuse("a part of its path is a file, not a folder")
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(path)
		return &patch.File{Data: []byte(target), Mode: info.Mode()}, err
	case info.IsDir():
		return nil, patch.Refuse("it is a folder")
	case !info.Mode().IsRegular():
		return nil, patch.Refuse("it is a pipe, socket or device, not a regular file")
	case info.Size() > patch.MaxFileSize:
		return nil, patch.Refuse("it is larger than the limit of %d MiB", patch.MaxFileSize>>20)
	}
	f, err := os.OpenFile(path, os.O_RDONLY|openAsIs, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	// A file that changes size meanwhile is caught when the plan is applied.
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(f, data); err != nil {
		return nil, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return &patch.File{Data: data, Mode: info.Mode()}, nil
}

// underFile reports whether a path's error means that a file stands where it needs a folder. Windows
// gives the same error for a folder that is missing.
func underFile(path string, err error) bool {
	if !errors.Is(err, syscall.ENOTDIR) {
		return false
	}
	parent := filepath.Dir(path)
	info, err := os.Stat(parent)
	return err == nil && !info.IsDir() || parent != path && underFile(parent, err)
}

// holds reports whether the file at path, which info describes, is the wanted one.
func holds(path string, info fs.FileInfo, want *patch.File) (bool, error) {
	if want.IsLink() {
		target, ok := disk{}.Link(path)
		return ok && target == string(want.Data), nil
	}
	if !info.Mode().IsRegular() || info.Mode().Perm() != want.Mode.Perm() || info.Size() != int64(len(want.Data)) {
		return false, nil
	}
	f, err := os.OpenFile(path, os.O_RDONLY|openAsIs, 0)
	if err != nil {
		return false, err
	}
	defer f.Close()
	buffer := make([]byte, min(len(want.Data)+1, 128<<10))
	for rest := want.Data; ; {
		n, err := f.Read(buffer)
		switch {
		case errors.Is(err, io.EOF):
			return len(rest) == 0, nil
		case err != nil || !bytes.HasPrefix(rest, buffer[:n]):
			return false, err
		}
		rest = rest[n:]
	}
}
