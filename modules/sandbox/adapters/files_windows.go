package adapters

import (
	"errors"
	"os"
)

func stampOf(path string) stamp {
	info, err := os.Lstat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{size: info.Size(), changed: info.ModTime().UnixNano()}
}

func owned(string) bool { return false }

func openFolder(dir string) (*os.File, error) { return os.Open(dir) }

func lockFolder(string) (*os.File, error) { return nil, errors.ErrUnsupported }
