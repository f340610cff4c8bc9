package domain

import (
	"path/filepath"
	"slices"
	"sync"
)

// Blame sorts the differences between a turn's last snapshot and the disk into the turn's and others'.
type Blame struct {
	record    *Record
	base, now Snapshot
	inodes    func() map[int64]bool
	// Line holds the findings.
	Line Line
}

// Blame compares with now, which needs only the paths that will be judged and the folders above them.
func (r *Record) Blame(base, now Snapshot) *Blame {
	return &Blame{record: r, base: base, now: now, inodes: sync.OnceValue(func() map[int64]bool {
		inodes := make(map[int64]bool, len(base.Entries))
		for _, entry := range base.Entries {
			inodes[entry.Inode] = !entry.Skipped
		}
		return inodes
	})}
}

// All judges every path of two whole snapshots.
func (b *Blame) All() Line {
	for path, entry := range b.now.Entries {
		if _, edited := b.record.edited[path]; !edited && entry != b.base.Entries[path] {
			b.Judge(path)
		}
	}
	for path := range b.base.Entries {
		_, exists := b.now.Entries[path]
		if _, edited := b.record.edited[path]; !edited && !exists {
			b.Judge(path)
		}
	}
	for path := range b.record.edited {
		b.Judge(path)
	}
	return b.Line
}

// Judge adds a path to the findings if the turn's commands changed it.
func (b *Blame) Judge(path string) {
	old, now := b.base.Entries[path], b.now.Entries[path]
	before, edited := b.record.edited[path]
	if !edited {
		before = old.State
	}
	if !b.record.Unscanned() {
		return
	}
	if !edited && !b.base.Covers(path) || !b.now.Covers(path) {
		// Build output comes and goes all the time. Only harm to what was there is worth a word.
		harmed := old.Stamp != Stamp{} && old.Stamp != now.Stamp && !now.Mode.IsDir()
		if harmed && b.caused(path) {
			b.Line.Missed = append(b.Line.Missed, Path(path))
		}
		return
	}
	switch {
	case before == now.State || !b.caused(path):
	case !edited && b.movedIn(now):
		b.Line.Missed = append(b.Line.Missed, Path(path))
	default:
		b.Line.Found = append(b.Line.Found, Step{Path(path), before, now.State})
	}
}

// movedIn holds for a file that comes from a place that cannot be restored, and so may be the only copy.
func (b *Blame) movedIn(file Entry) bool {
	return file.HasContent() && file.Born != 0 && file.Born+lag(file.Born) < b.record.Began && !b.inodes()[file.Inode]
}

// caused tells by change times whether a command can have given the path its present state.
func (b *Blame) caused(path string) bool {
	entry, exists := b.now.Entries[path]
	if !exists {
		entry = b.now.nearest(path)
	}
	commands, changed := b.record.commands, entry.Changed
	// A folder's time moves on with each later change in it, so only an early one clears the turn.
	sinceFirst := func(t int64) bool { return t+lag(t) >= commands[0].from }
	switch {
	case changed == 0:
		return true
	case !exists || entry.Mode.IsDir():
		if sinceFirst(changed) {
			return true
		}
	case slices.ContainsFunc(commands, func(s span) bool { return s.from <= changed+lag(changed) && changed <= s.to }):
		return true
	case changed > b.base.Taken:
		return false
	}
	// Moving a folder leaves the times of all that is in it as they were.
	for dir := filepath.Dir(path); b.base.Covers(dir); dir = filepath.Dir(dir) {
		if folder, ok := b.now.Entries[dir]; ok && folder.Inode != b.base.Entries[dir].Inode && sinceFirst(folder.Changed) {
			return true
		}
	}
	return false
}
