package disk

import (
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
)

// ErrNotRegular refuses a folder, and what could block or never end: a pipe, a socket or a device.
var ErrNotRegular = errors.New("it is not a regular file")

// TooLarge is the error for a file of more than that many bytes.
type TooLarge int64

func (limit TooLarge) Error() string {
	switch {
	case limit%(1<<20) == 0:
		return fmt.Sprintf("it is larger than %d MiB", limit>>20)
	case limit%(1<<10) == 0:
		return fmt.Sprintf("it is larger than %d KiB", limit>>10)
	}
	return fmt.Sprintf("it is larger than %d bytes", int64(limit))
}

// ReadFile reads a regular file of at most limit bytes, and opens nothing else. ErrNotRegular and TooLarge
// do not name the file.
func ReadFile(path string, limit int64) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, ErrNotRegular
	case info.Size() > limit:
		return nil, TooLarge(limit)
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe may have taken its place
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadRegular(file, limit)
}

// ReadRegular is ReadAll for an open file, which it refuses unless it is regular.
func ReadRegular(file *os.File, limit int64) ([]byte, error) {
	switch info, err := file.Stat(); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, ErrNotRegular
	}
	return ReadAll(file, limit)
}

// ReadAll reads to the end. Past the limit, it gives the first limit bytes and TooLarge.
func ReadAll(from io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(from, limit+1))
	if int64(len(data)) > limit {
		return data[:limit], TooLarge(limit)
	}
	return data, err
}
