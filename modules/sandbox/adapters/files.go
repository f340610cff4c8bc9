package adapters

import (
	"io"
	"os"
	"syscall"
	"time"
)

// stamp changes whenever its file does. That of a missing file is zero.
type stamp struct {
	identity      [2]uint64
	size, changed int64
}

// settled is zero if the file changed so lately that its clock might not tell the next change.
func (s stamp) settled() stamp {
	tick := 20 * time.Millisecond
	if s.changed%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	if time.Since(time.Unix(0, s.changed)) < tick {
		return stamp{}
	}
	return s
}

// readSmall gives the start of a regular file, and nothing for any other kind.
func readSmall(path string) (string, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", err
	}
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, 1<<20))
	return string(text), err
}
