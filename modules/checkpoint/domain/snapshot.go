// Package domain decides which changes are a turn's, and what taking them back means.
package domain

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"time"
)

// Hash names content.
type Hash [sha256.Size]byte

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// MarshalText implements encoding.TextMarshaler.
func (h Hash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (h *Hash) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(h)) {
		return errors.New("not a hash")
	}
	_, err := hex.Decode(h[:], text)
	return err
}

// State is what a path holds: a file, a link, a folder or, in the zero value, nothing.
type State struct {
	Mode fs.FileMode `json:"mode"`
	Hash Hash        `json:"hash,omitzero"`
}

// HasContent holds for files and links.
func (s State) HasContent() bool { return s.Hash != Hash{} }

// Stamp tells that a file is unchanged without reading it. All times are in Unix nanoseconds.
type Stamp struct {
	// Inode and Changed are zero on a system without them.
	Inode, Size, Modified, Changed int64
}

// Entry is a path as a scan found it.
type Entry struct {
	State
	Stamp
	// Born is the latest time at which the file can have been created.
	Born int64
	// Skipped means that the state is unknown, here and below: ignored, too large or unreadable.
	Skipped bool
}

// Snapshot is a scan of the workspace, by absolute path. The zero value knows of nothing.
type Snapshot struct {
	// Taken is when the scan began.
	Taken   int64
	Entries map[string]Entry
}

// lag is by how much a file's time can trail the clock: a kernel tick, or what the file system rounds off.
func lag(stamped int64) int64 {
	if stamped%int64(time.Second) == 0 {
		return int64(2 * time.Second)
	}
	return int64(12 * time.Millisecond)
}

// Unchanged returns a path's entry if the stamp proves that it still holds. A file written just before
// the scan could be written again without a new stamp.
func (s Snapshot) Unchanged(path string, stamp Stamp) (Entry, bool) {
	entry, written := s.Entries[path], stamp.Changed
	if written == 0 {
		written = stamp.Modified
	}
	return entry, entry.HasContent() && entry.Stamp == stamp && written+lag(written) < s.Taken
}

// nearest returns the entry of a path or, if nothing is there, of the closest folder above it.
// Outside the snapshot, that counts as skipped.
func (s Snapshot) nearest(path string) Entry {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if entry, ok := s.Entries[path]; ok {
			return entry
		}
	}
	return Entry{Skipped: true}
}

// Covers reports whether the snapshot knows what a path held, which may be nothing.
func (s Snapshot) Covers(path string) bool { return !s.nearest(path).Skipped }

// Within reports whether a clean path is dir or lies below it.
func Within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}

const (
	snapshotFormat = "lintel snapshot 1\n"
	entryNumbers   = 8
	entrySize      = 8*entryNumbers + sha256.Size
)

// Encode gives the form that DecodeSnapshot reads. Every turn reads and writes one, so it is not JSON.
func (s Snapshot) Encode() []byte {
	data := append(make([]byte, 0, len(s.Entries)*2*entrySize), snapshotFormat...)
	data = binary.LittleEndian.AppendUint64(data, uint64(s.Taken))
	data = binary.LittleEndian.AppendUint64(data, uint64(len(s.Entries)))
	for path, e := range s.Entries {
		var skipped int64
		if e.Skipped {
			skipped = 1
		}
		for _, n := range [entryNumbers]int64{int64(len(path)), int64(e.Mode), e.Inode, e.Size, e.Modified, e.Changed, e.Born, skipped} {
			data = binary.LittleEndian.AppendUint64(data, uint64(n))
		}
		data = append(append(data, e.Hash[:]...), path...)
	}
	return data
}

// DecodeSnapshot gives the zero Snapshot for data that is cut short or in another format.
func DecodeSnapshot(data []byte) Snapshot {
	number := func(i int) uint64 { return binary.LittleEndian.Uint64(data[8*i:]) }
	if len(data) < len(snapshotFormat)+16 || string(data[:len(snapshotFormat)]) != snapshotFormat {
		return Snapshot{}
	}
	data = data[len(snapshotFormat):]
	count := number(1)
	s := Snapshot{Taken: int64(number(0)), Entries: make(map[string]Entry, min(count, uint64(len(data)/entrySize)))}
	for data = data[16:]; count > 0; count-- {
		if len(data) < entrySize || number(0) > uint64(len(data)-entrySize) {
			return Snapshot{}
		}
		end := entrySize + number(0)
		s.Entries[string(data[entrySize:end])] = Entry{
			State: State{fs.FileMode(number(1)), Hash(data[8*entryNumbers:])},
			Stamp: Stamp{int64(number(2)), int64(number(3)), int64(number(4)), int64(number(5))},
			Born:  int64(number(6)), Skipped: number(7) != 0,
		}
		data = data[end:]
	}
	return s
}
