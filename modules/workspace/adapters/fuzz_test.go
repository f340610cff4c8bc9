package adapters_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lintel/lintel/modules/workspace/domain"
)

// An ignore file decides as it does for git. Text is kept to ASCII: git matches ? and [...] by bytes.
func FuzzIgnoreAgreesWithGit(f *testing.F) {
	f.Add("*.o\n!a*/\n/b\r\n", "b/c.o")
	f.Add("a/**/[b-d]?\\ \n{e}\n", "a/x/cc ")
	f.Add("***/c", "a/b/c")
	f.Add("/a[!b]c", "a/c")
	f.Add("/[b]**//", "b/a")
	f.Add("[a[]", "a/c")
	f.Add("[]a]", "a/c")
	dir := f.TempDir()
	git := func(input string, args ...string) ([]byte, error) {
		cmd := exec.Command("git", append([]string{"-c", "core.excludesFile=", "-c", "core.ignoreCase=false"}, args...)...)
		cmd.Dir, cmd.Stdin = dir, strings.NewReader(input)
		return cmd.Output()
	}
	if _, err := git("", "init", "-q"); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text, path string) {
		odd := func(r rune) bool { return r < ' ' && r != '\n' || r > '~' }
		if strings.ContainsFunc(strings.ReplaceAll(text, "\r\n", "\n")+path, odd) || !fs.ValidPath(path) || path[0] == '.' || path[0] == ':' || len(path) > 200 {
			return
		}
		if err := os.WriteFile(filepath.Join(dir, ".gitignore"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		listed, _ := git(path+"\x00", "check-ignore", "-z", "--stdin") // it fails if nothing is ignored
		rules := (*domain.Rules)(nil).With("", text, false)
		ignored := rules.Ignore(path, false)
		for i := range len(path) {
			ignored = ignored || path[i] == '/' && rules.Ignore(path[:i], true)
		}
		if ignored != (len(listed) > 0) {
			t.Errorf("ignored is %t, but not for git", ignored)
		}
	})
}
