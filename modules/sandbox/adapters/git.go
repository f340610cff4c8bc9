package adapters

import (
	"os"
	"path/filepath"

	git "github.com/lintel/lintel/modules/git/contract"
)

// findRepository returns the folder that a commit in dir writes to, or "". A .git file can name any
// folder, so it counts only if that folder names the working tree in turn.
func findRepository(dir string) string {
	top := git.Top(dir)
	if top == "" {
		return ""
	}
	entry := filepath.Join(top, ".git")
	if info, err := os.Lstat(entry); err == nil && info.IsDir() && isRepository(entry) {
		return entry
	}
	if own := git.PathIn(entry, "gitdir:"); own != "" && git.PathIn(filepath.Join(own, "config"), "worktree =") == top { // a submodule
		return own
	}
	return git.Shared(top)
}

func isRepository(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, "HEAD"))
	return err == nil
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
