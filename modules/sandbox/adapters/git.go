package adapters

import (
	"os"
	"path/filepath"
	"strings"
)

// findRepository returns the folder that a commit in dir writes to, or "". A .git file can name any
// folder, so it counts only if that folder names the working tree in turn.
func findRepository(dir string) string {
	entry := filepath.Join(dir, ".git")
	info, err := os.Lstat(entry)
	switch {
	case err != nil && dir == filepath.Dir(dir):
		return ""
	case err != nil:
		return findRepository(filepath.Dir(dir))
	case info.IsDir():
		if !isRepository(entry) {
			return ""
		}
		return entry
	}
	own := pathIn(entry, "gitdir:", dir)
	switch {
	case own == "":
		return ""
	case filepath.Base(filepath.Dir(own)) == "worktrees" && pathIn(filepath.Join(own, "gitdir"), "", own) == entry:
		return filepath.Dir(filepath.Dir(own))
	case pathIn(filepath.Join(own, "config"), "worktree =", own) == dir: // a submodule
		return own
	}
	return ""
}

func isRepository(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, "HEAD"))
	return err == nil
}

// pathIn reads the path on the first line of file that starts with prefix; base anchors a relative one.
func pathIn(file, prefix, base string) string {
	text, _ := readSmall(file)
	for line := range strings.Lines(text) {
		if path, ok := strings.CutPrefix(strings.TrimSpace(line), prefix); ok {
			if path = strings.TrimSpace(path); !filepath.IsAbs(path) {
				path = filepath.Join(base, path)
			}
			return resolved(filepath.Clean(path))
		}
	}
	return ""
}

// gitControls lists the paths, present or not, through which git could be made to run code later,
// outside the sandbox.
func gitControls(workspace, repository string) []string {
	var paths []string
	entry := filepath.Join(workspace, ".git")
	if info, err := os.Lstat(entry); err == nil && !info.IsDir() {
		paths = append(paths, entry)
	} else if entry != repository { // one that is made during the thread
		paths = controlsIn(entry)
	}
	if repository != "" {
		paths = append(paths, controlsIn(repository)...)
	}
	return paths
}

func controlsIn(repository string) []string {
	if info, err := os.Lstat(repository); err != nil || !info.IsDir() {
		return nil
	}
	var paths []string
	for _, name := range []string{"config", "config.worktree", "hooks", "commondir"} {
		paths = append(paths, filepath.Join(repository, name))
	}
	for _, dir := range subfolders(filepath.Join(repository, "worktrees")) {
		paths = append(paths, filepath.Join(dir, "commondir"), filepath.Join(dir, "config.worktree"))
	}
	// A submodule's name may hold slashes, so its repository can lie at any depth.
	for dirs := subfolders(filepath.Join(repository, "modules")); len(dirs) > 0; dirs = dirs[1:] {
		if isRepository(dirs[0]) {
			paths = append(paths, controlsIn(dirs[0])...)
		} else {
			dirs = append(dirs, subfolders(dirs[0])...)
		}
	}
	return paths
}

// subfolders follows no links.
func subfolders(dir string) (dirs []string) {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return nil
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() {
			dirs = append(dirs, filepath.Join(dir, entry.Name()))
		}
	}
	return dirs
}
