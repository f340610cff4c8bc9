package git

import (
	"os"
	"path/filepath"
	"strings"

	disk "github.com/lintel/lintel/modules/disk/contract"
)

// Top gives the nearest folder, from dir upward, that has a .git, or "".
func Top(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// Shared gives the repository that top is a linked worktree of, or "". A .git file can name any folder, so it
// counts only if that folder names top in turn. Top must have its links resolved.
func Shared(top string) string {
	entry := filepath.Join(top, ".git")
	own := PathIn(entry, "gitdir:")
	if filepath.Base(filepath.Dir(own)) != "worktrees" || PathIn(filepath.Join(own, "gitdir"), "") != entry {
		return ""
	}
	return filepath.Dir(filepath.Dir(own))
}

// PathIn gives the path on the first line that starts with prefix in one of git's small files, or "". A
// relative path leads from the file's folder. Links are resolved as far as the path exists.
func PathIn(file, prefix string) string {
	text, _ := disk.ReadFile(file, 1<<20)
	for line := range strings.Lines(string(text)) {
		if path, ok := strings.CutPrefix(strings.TrimSpace(line), prefix); ok {
			if path = strings.TrimSpace(path); !filepath.IsAbs(path) {
				path = filepath.Join(filepath.Dir(file), path)
			}
			return disk.Resolved(filepath.Clean(path))
		}
	}
	return ""
}
