//go:build unix

package adapters_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/lintel/lintel/modules/patch/adapters"
	patch "github.com/lintel/lintel/modules/patch/contract"
)

// Between them, these trees hold every kind of change.
var (
	earlier = tree{
		"text": file("a\nb\n", 0o640), "shared": file("one\n", 0o644), "gone": file("x", 0o644),
		"binary": file("\x00\x01", 0o644), "script": file("s\n", 0o644), "private": file("p\n", 0o644),
		"link": file("text", fs.ModeSymlink), "to link": file("t\n", 0o644), "latin": file("\xe9\r\n", 0o644),
		"folder/deep/f": file("f\n", 0o644), "file": file("f\n", 0o755), "empty": file("", 0o644),
	}
	later = tree{
		"text": file("a\nB", 0o640), "shared": file("one\ntwo\n", 0o600), "new/deep/\"é\t x": file("n\n", 0o644),
		"binary": file(strings.Repeat("\x00\xff\x10binary", 999), 0o644), "script": file("s\n", 0o755), "private": file("p\n", 0o600),
		"link": file("script", fs.ModeSymlink), "to link": file("text", fs.ModeSymlink), "latin": file("\xe8\r\n", 0o644),
		"folder": file("now a file\n", 0o644), "file/f": file("\x00", 0o644),
	}
)

func TestAnyChangeAppliesAndIsDescribed(t *testing.T) {
	for _, trees := range [][2]tree{{earlier, later}, {later, earlier}} {
		dir := trees[0].write(t)
		plan := trees[0].planTo(trees[1], dir)
		must(t, engine.Apply(plan))
		trees[1].expect(t, dir, fs.ModePerm)
		trees[0].expectGitAgrees(t, plan, trees[1])
	}
}

func TestAFaultAtAnyWriteLeavesTheTree(t *testing.T) {
	for failing := 1; ; failing++ {
		dir, writes := earlier.write(t), 0
		twin := filepath.Join(t.TempDir(), "twin")
		must(t, os.Link(filepath.Join(dir, "shared"), twin))
		err := adapters.NewWithWrites(func(step func() error) error {
			if writes++; writes == failing {
				return syscall.ENOSPC
			}
			return step()
		}).Apply(earlier.planTo(later, dir))
		if writes < failing {
			must(t, err)
			tree{"twin": later["shared"]}.expect(t, filepath.Dir(twin), fs.ModePerm)
			if writes < len(later) {
				t.Fatalf("only %d writes were seen", writes)
			}
			return
		}
		if !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("write %d failed, but Apply gave %v", failing, err)
		}
		earlier.expect(t, dir, fs.ModePerm)
		if _, err := os.Stat(filepath.Join(dir, "new")); err == nil {
			t.Fatalf("write %d failed, and left a new folder", failing)
		}
	}
}

func TestAChangedDiskIsNotOverwritten(t *testing.T) {
	before := tree{"a": file("a\n", 0o644), "d/f": file("f\n", 0o644)}
	after := tree{"a": file("A\n", 0o644), "d": file("d\n", 0o644), "n/new": file("n\n", 0o644)}
	for name, now := range map[string]tree{
		"edited":          {"a": file("b\n", 0o644), "d/f": before["d/f"]},
		"deleted":         {"d/f": before["d/f"]},
		"created":         {"a": before["a"], "d/f": before["d/f"], "n/new": file("mine\n", 0o644)},
		"folder filled":   {"a": before["a"], "d/f": before["d/f"], "d/mine": file("mine\n", 0o644)},
		"folder diverted": {"a": before["a"], "d/f": before["d/f"], "n": file(".", fs.ModeSymlink)},
	} {
		dir := now.write(t)
		if err := engine.Apply(before.planTo(after, dir)); !isRefusal(err) {
			t.Errorf("%s: Apply gave %v", name, err)
		}
		now.expect(t, dir, fs.ModePerm)
	}
}

func TestWhatCannotBeEditedIsRefused(t *testing.T) {
	dir := tree{"huge": file("", 0o644)}.write(t)
	must(t, os.Truncate(filepath.Join(dir, "huge"), patch.MaxFileSize+1))
	must(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o644))
	for path, says := range map[string]string{"huge": "limit", "pipe": "regular", os.DevNull: "regular", "a\x1bb": `\x1b`} {
		_, err := engine.Plan(patch.Site{Dir: dir}, update(path, "+a\n"))
		if !isRefusal(err) || !strings.Contains(err.Error(), says) {
			t.Errorf("%q: Plan gave %v", path, err)
		}
	}
	if _, err := engine.Plan(patch.Site{Dir: dir}, update("f", strings.Repeat("+a\n", patch.MaxPatchSize/3))); !isRefusal(err) || !strings.Contains(err.Error(), "limit") {
		t.Errorf("a huge patch gave %v", err)
	}
}

func TestTheGuardSeesTheRealPath(t *testing.T) {
	dir := tree{"secret": file("key\n", 0o644), "f": file("secret", fs.ModeSymlink), "g": file("g\n", 0o644)}.write(t)
	denied := &patch.Refusal{Reason: "denied"}
	site := patch.Site{Dir: dir, Guard: func(path string) error {
		if path == filepath.Join(dir, "secret") {
			return denied
		}
		return nil
	}}
	for _, source := range []string{update("f", "-kez\n"), update("g", "*** Move to: secret\n")} {
		if _, err := engine.Plan(site, source); !errors.Is(err, denied) {
			t.Errorf("Plan gave %v", err)
		}
	}
}
