package adapters

import (
	"bytes"
	"encoding/binary"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// watcher is inotify, read only when asked: an idle thread costs no wake-ups, and what changed before
// the question is always in the answer.
type watcher struct {
	fd      int
	folders map[int]string // nil until fd is open
}

const nameChanges = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW

// add fails where the user's watches are used up.
func (w *watcher) add(dir string) bool {
	if w.folders == nil {
		fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
		if err != nil {
			return false
		}
		w.fd, w.folders = fd, map[int]string{}
	}
	id, err := unix.InotifyAddWatch(w.fd, dir, nameChanges)
	if err == nil {
		w.folders[id] = dir
	}
	return err == nil
}

// watches reports whether the folder that now has this name is the one that was added under it.
func (w *watcher) watches(dir string) bool {
	id, err := unix.InotifyAddWatch(w.fd, dir, nameChanges)
	return err == nil && w.folders[id] == dir
}

// events names the folders whose lists changed, and those that were made, moved or removed.
func (w *watcher) events() (changed, replaced []string, complete bool) {
	complete = true
	var buffer [8 << 10]byte
	for w.folders != nil {
		n, _ := unix.Read(w.fd, buffer[:])
		if n <= 0 {
			break
		}
		for rest := buffer[:n]; len(rest) > 0; {
			id, mask := int(int32(binary.NativeEndian.Uint32(rest))), binary.NativeEndian.Uint32(rest[4:])
			end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(rest[12:])
			name := string(bytes.TrimRight(rest[unix.SizeofInotifyEvent:end], "\x00"))
			switch rest = rest[end:]; {
			case mask&unix.IN_Q_OVERFLOW != 0:
				complete = false
			case mask&unix.IN_IGNORED != 0:
				delete(w.folders, id)
			case mask&unix.IN_ISDIR != 0:
				changed, replaced = append(changed, w.folders[id]), append(replaced, filepath.Join(w.folders[id], name))
			case noteworthy(name):
				changed = append(changed, w.folders[id])
			}
		}
	}
	return changed, replaced, complete
}

func (w *watcher) close() {
	if w.folders != nil {
		unix.Close(w.fd)
		w.folders = nil
	}
}
