package adapters_test

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lintel/lintel/modules/workspace/adapters"
	workspace "github.com/lintel/lintel/modules/workspace/contract"
)

func write(t *testing.T, root, path, text string) {
	t.Helper()
	path = filepath.Join(root, path)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	out, err := exec.Command("git", append([]string{"-C", dir}, args...)...).Output()
	if err != nil {
		t.Fatalf("git %v: %v", args, err)
	}
	return string(out)
}

func repository(t *testing.T) string {
	home, root := t.TempDir(), t.TempDir()
	write(t, home, "config", "[core]\nexcludesFile = "+filepath.ToSlash(home)+"/excludes\n")
	write(t, home, "excludes", "*.global\n")
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(home, "config"))
	git(t, root, "init", "-q")
	return root
}

func files(t *testing.T, root string, options workspace.Options) (found []string) {
	t.Helper()
	var mu sync.Mutex
	err := adapters.Walk(t.Context(), root, options, func(entry workspace.Entry) error {
		mu.Lock()
		defer mu.Unlock()
		if !entry.IsDir() {
			found = append(found, entry.Path)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(found)
	return found
}

func TestAgreesWithGit(t *testing.T) {
	root := repository(t)
	folders := []string{"", "a/", "a/b/", "a/b/a/", "b/", "build/", "build/a/"}
	for _, folder := range folders {
		for _, name := range []string{"x.go", "X.log", "y.log", "1.txt", "{c,d}", "c", "#n", "!n", "s p", "]", "é.global", "z.local"} {
			write(t, root, folder+name, "")
		}
	}
	write(t, root, ".git/info/exclude", "*.local\n")
	git(t, root, "add", "-f", "build/a/y.log", "b/z.local")
	patterns := []string{"*.log", "y.log", "/x.go", "build", "build/", "/a/b", "a/", "a/*", "a/**", "**/a", "**/b/c", "a/**/c", "a/**/", "b/*.go", "*", "*/", "**",
		"[xy].*", "[!x].log", "[A-Z]*", "[[:digit:]].txt", "?", "{c,d}", "{c,*}", `\#n`, "#n", `\!n`, `s\ p`, "c  ", "c/", "[]]", "[", "x**", "*.global", "*.local", "/", "*/c", "/*", "/**/x.go"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		var rules []string
		for _, folder := range folders[:3] {
			text := []string{"", "\uFEFF"}[random.IntN(2)]
			for range random.IntN(5) {
				text += []string{"", "", "!"}[random.IntN(3)] + patterns[random.IntN(len(patterns))] + []string{"\n", "\r\n"}[random.IntN(2)]
			}
			write(t, root, folder+".gitignore", text)
			rules = append(rules, text)
		}
		want := strings.FieldsFunc(git(t, root, "ls-files", "-zco", "--exclude-standard"), func(r rune) bool { return r == 0 })
		slices.Sort(want)
		if got := files(t, root, workspace.Options{}); !slices.Equal(got, want) {
			t.Fatalf("rules %q\n got %q\nwant %q", rules, got, want)
		}
	}
}

func TestRootsAndNestedRepositories(t *testing.T) {
	root := repository(t)
	write(t, root, ".gitignore", "*.log\n/src/gen\ndeps/\n")
	for _, path := range []string{"src/a.go", "src/a.log", "src/gen/b.go", "deps/c.log", "inner/d.log", "inner/e.global"} {
		write(t, root, path, "")
	}
	git(t, filepath.Join(root, "inner"), "init", "-q")
	for dir, want := range map[string]string{".": ".gitignore inner/d.log src/a.go", "src": "a.go", "deps": "c.log"} {
		if got := strings.Join(files(t, filepath.Join(root, dir), workspace.Options{}), " "); got != want {
			t.Errorf("in %s: got %q, want %q", dir, got, want)
		}
	}
	if got := files(t, root, workspace.Options{NoIgnore: true}); len(got) != 7 {
		t.Errorf("with NoIgnore: %q", got)
	}
}

func TestEndsEarly(t *testing.T) {
	root := t.TempDir()
	write(t, root, "a/b", "")
	for returned, want := range map[error]error{fs.SkipAll: nil, fs.SkipDir: nil, fs.ErrClosed: fs.ErrClosed} {
		visits := 0
		err := adapters.Walk(t.Context(), root, workspace.Options{}, func(workspace.Entry) error { visits++; return returned })
		if !errors.Is(err, want) || visits != 1 {
			t.Errorf("after %v: %d visits, error %v", returned, visits, err)
		}
	}
}

func TestANarrowWalkFollowsGitsSettingsAsTheyChange(t *testing.T) {
	root, walk := repository(t), adapters.Repeated()
	for _, name := range []string{"a/x.global", "a/x.own", "b/y.global"} {
		write(t, root, name, "")
	}
	write(t, root, "own", "*.own\n")
	for _, want := range []string{"a/x.global", "a/x.own"} {
		var skipped []string // from one folder, and so from one goroutine
		narrow := workspace.Options{
			Only:    func(path string) bool { return strings.HasPrefix(path, "a") },
			Skipped: func(entry workspace.Entry) { skipped = append(skipped, entry.Path) },
		}
		if err := walk(t.Context(), root, narrow, func(workspace.Entry) error { return nil }); err != nil || !slices.Equal(skipped, []string{want}) {
			t.Errorf("skipped %q, %v; want %s", skipped, err, want)
		}
		git(t, root, "config", "core.excludesFile", "own")
	}
}
