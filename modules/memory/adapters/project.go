package adapters

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/lintel/lintel/modules/memory/domain"
)

// projectFolder names the notes of the project that dir is in, from the top of the store.
func projectFolder(dir string) string {
	root := projectRoot(dir)
	name := []rune(domain.Slug(filepath.Base(root)))
	sum := sha256.Sum256([]byte(root))
	return fmt.Sprintf("projects/%s-%x", string(name[:min(len(name), 40)]), sum[:8])
}

// projectRoot is the main work tree of dir's repository, or else dir. A repository of the user's whole
// home does not make one project of all that is in it.
func projectRoot(dir string) string {
	home, _ := os.UserHomeDir()
	home, _ = filepath.EvalSymlinks(home)
	for top := dir; top != home && top != filepath.Dir(top); top = filepath.Dir(top) {
		own := filepath.Join(top, ".git")
		if info, err := os.Lstat(own); err != nil {
			continue
		} else if !info.Mode().IsRegular() {
			return top
		}
		// Only a worktree that its repository points back at counts as one: a .git file alone could claim
		// to belong to any project.
		private := pointer(own, "gitdir:")
		if filepath.Base(filepath.Dir(private)) != "worktrees" || pointer(filepath.Join(private, "gitdir"), "") != own {
			return top
		}
		return strings.TrimSuffix(filepath.Dir(filepath.Dir(private)), string(filepath.Separator)+".git")
	}
	return dir
}

// pointer resolves the path that a small file holds after a prefix. It is empty if there is none.
func pointer(file, prefix string) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<16 {
		return ""
	}
	text, _ := os.ReadFile(file)
	path := strings.TrimSpace(strings.TrimPrefix(string(text), prefix))
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(file), path)
	}
	path, _ = filepath.EvalSymlinks(path)
	return path
}
