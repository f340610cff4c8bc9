package adapters

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	git "github.com/lintel/lintel/modules/git/contract"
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
	top := git.Top(dir)
	if top == "" || top == filepath.Dir(top) || strings.HasPrefix(home+string(filepath.Separator), top+string(filepath.Separator)) {
		return dir
	}
	return cmp.Or(strings.TrimSuffix(git.Shared(top), string(filepath.Separator)+".git"), top)
}
