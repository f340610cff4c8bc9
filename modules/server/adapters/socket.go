package adapters

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/lintel/lintel/contracts/protocol"
)

// maxSocketFolder leaves room for a socket's name within the 103 bytes that every system takes.
const maxSocketFolder = 88

// Socket is the path of the daemon's socket for a state folder.
func Socket(home string) string { return filepath.Join(home, "server", "socket") }

// privateListener is a Unix socket that only the user can reach, and that one server holds at a time.
type privateListener struct {
	net.Listener
	path string
	lock *flock.Flock
}

func listenPrivately(path string) (_ net.Listener, err error) {
	if len(filepath.Dir(path)) > maxSocketFolder || len(path) > maxSocketFolder+15 {
		return nil, protocol.Errorf(protocol.CodeInvalid, "the path %s is too long for a socket", path)
	}
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSocket == 0 {
		return nil, protocol.Errorf(protocol.CodeInvalid, "%s exists and is not a socket", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, fmt.Errorf("listen on %s: %w", path, err)
	}
	lock := flock.New(path + ".lock")
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("listen on %s: %w", path, err)
	}
	if !locked || answers(path) {
		return nil, errors.Join(protocol.Errorf(protocol.CodeConflict, "another server listens on %s", path), lock.Close())
	}
	listener, err := bind(path)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("listen on %s: %w", path, err), lock.Close())
	}
	return privateListener{listener, path, lock}, nil
}

func answers(path string) bool {
	other, err := net.Dial("unix", path)
	if err == nil {
		_ = other.Close()
	}
	return err == nil
}

// bind makes the socket in a private folder, so that nobody connects before its mode is set.
func bind(path string) (net.Listener, error) {
	dir, err := os.MkdirTemp(filepath.Dir(path), ".")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	first := filepath.Join(dir, "s")
	listener, err := net.Listen("unix", first)
	if err != nil {
		return nil, err
	}
	if err = os.Chmod(first, 0o600); err == nil {
		err = os.Rename(first, path)
	}
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

func (l privateListener) Close() error {
	return errors.Join(l.Listener.Close(), os.RemoveAll(l.path), l.lock.Close())
}
