package adapters_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/lintel/lintel/modules/memory/adapters"
	memory "github.com/lintel/lintel/modules/memory/contract"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o700))
}

func open(t *testing.T) (store adapters.Store, folder string) {
	folder = filepath.Join(t.TempDir(), "memory")
	return adapters.Open(folder, t.TempDir(), strings.Clone), folder
}

func edit(name, was, text string) []memory.Edit {
	return []memory.Edit{{File: memory.File{Name: name, Text: text}, Was: was}}
}

func holds(t *testing.T, store memory.Store, want string) {
	t.Helper()
	files, err := store.Files()
	must(t, err)
	var got []string
	for _, file := range files {
		got = append(got, file.Name+"="+file.Text)
	}
	if strings.Join(got, " ") != want {
		t.Fatalf("the notes are %q, want %q", got, want)
	}
}

func refused(t *testing.T, cause string) func(string, error) {
	return func(_ string, err error) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Fatalf("got %v, want an error with %q", err, cause)
		}
	}
}

func projectFolder(t *testing.T, folder string) string {
	found, err := filepath.Glob(filepath.Join(folder, "projects", "*"))
	must(t, err)
	return found[0]
}

func TestWritersAtOnceLoseNothing(t *testing.T) {
	store, folder := open(t)
	var writers sync.WaitGroup
	for i := range 6 {
		writers.Go(func() {
			if _, err := store.Commit("Save", edit(fmt.Sprint(i), "", "x")); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	holds(t, store, "0=x 1=x 2=x 3=x 4=x 5=x")
	log, err := store.Log(false)
	index, _ := os.ReadFile(filepath.Join(projectFolder(t, folder), "MEMORY.md"))
	if must(t, err); strings.Count(log, "Save") != 6 || strings.Count(string(index), "\n") != 6 {
		t.Errorf("the log is\n%sand the index\n%s", log, index)
	}
}

func TestTheUsersGitSettingsHaveNoEffect(t *testing.T) {
	home := t.TempDir()
	write(t, filepath.Join(home, "hooks", "pre-commit"), "#!/bin/sh\nexit 1\n")
	write(t, filepath.Join(home, ".gitconfig"), "[commit]\ngpgsign = true\n[core]\nhooksPath = ~/hooks\nautocrlf = true\n")
	write(t, filepath.Join(home, ".config", "git", "ignore"), "*.md\n")
	t.Setenv("HOME", home)
	t.Setenv("GIT_INDEX_FILE", filepath.Join(home, "absent", "index"))
	store, _ := open(t)
	_, err := store.Commit("Save", edit("a", "", "one\r\n"))
	must(t, err)
	_, err = store.Revert("")
	must(t, err)
	holds(t, store, "")
}

func TestEditsByHandAreKept(t *testing.T) {
	store, folder := open(t)
	first, err := store.Commit("Save", edit("a", "", "one"))
	must(t, err)
	note := filepath.Join(projectFolder(t, folder), "a.md")
	write(t, note, "password: hunter2000")
	refused(t, "a.md seems to hold")(store.Commit("Save", edit("b", "", "two")))

	write(t, note, "mine")
	refused(t, "has changed since")(store.Commit("Save", append(edit("b", "", "two"), edit("a", "one", "theirs")...)))
	refused(t, "has changed since")(store.Revert(first))
	holds(t, store, "a=mine")
	_, err = store.Revert("")
	must(t, err)
	holds(t, store, "a=one")
	if log, _ := store.Log(true); !strings.Contains(log, "+mine") || strings.Contains(log, "hunter") {
		t.Errorf("the log is\n%s", log)
	}
}

func TestAChangeThatCannotBeCommittedIsTakenBack(t *testing.T) {
	store, folder := open(t)
	_, err := store.Commit("Save", edit("a", "", "one"))
	must(t, err)
	write(t, filepath.Join(folder, ".git", "index.lock"), "")
	refused(t, "index.lock")(store.Commit("Save", append(edit("b", "", "two"), edit("a", "one", "")...)))
	holds(t, store, "a=one")
}

func TestLimits(t *testing.T) {
	store, folder := open(t)
	var many []memory.Edit
	for i := range 201 {
		many = append(many, edit(fmt.Sprint(i), "", "x")...)
	}
	refused(t, "at most 200")(store.Commit("Save", many))
	write(t, filepath.Join(folder, "FORMAT"), "2\n")
	refused(t, `format "2"`)(store.Commit("Save", many[:1]))
	_, err := store.Files()
	refused(t, `format "2"`)("", err)
}

func TestWhatOneProjectIs(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Setenv("HOME", top)
	t.Setenv("USERPROFILE", top)
	for _, line := range []string{
		"init .", "init shop", "init shop/nested", "-C shop -c user.name=a -c user.email=a@example.com commit --allow-empty -m start", "-C shop worktree add ../branch",
	} {
		if out, err := exec.Command("git", append([]string{"-C", top}, strings.Fields(line)...)...).CombinedOutput(); err != nil {
			t.Fatalf("git %s: %s", line, out)
		}
	}
	write(t, filepath.Join(top, "copy", ".git"), "gitdir: ../shop/.git/worktrees/branch\n")
	for _, dir := range []string{"shop/sub", "branch/sub", "plain", "loose"} {
		must(t, os.Mkdir(filepath.Join(top, dir), 0o700))
	}
	for pair, same := range map[[2]string]bool{
		{"shop", "shop/sub"}: true, {"shop", "branch/sub"}: true,
		{"shop", "shop/nested"}: false, {"shop", "copy"}: false, {"shop", "shop/gone"}: false, {"plain", "loose"}: false,
	} {
		if adapters.Open("", filepath.Join(top, pair[0]), nil).Covers(filepath.Join(top, pair[1])) != same {
			t.Errorf("%v: want one project to be %v", pair, same)
		}
	}
}
