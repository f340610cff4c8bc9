package adapters

import (
	"io/fs"
	"path/filepath"
	"testing"
)

// A device path to a local folder stands in for a share, since both start with two separators.
func TestJudgingLooksAtNoOtherVolume(t *testing.T) {
	dir := t.TempDir()
	from, other := Sources{Workspace: dir}, `\\.\`+dir
	err := from.tree(other, func(string, fs.DirEntry, error) error { return fs.ErrInvalid })
	if found := from.glob(filepath.Dir(other) + `\*`); err != nil || found != nil {
		t.Errorf("the walk gave %v, and the pattern %q", err, found)
	}
}
