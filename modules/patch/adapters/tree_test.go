package adapters_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lintel/lintel/modules/patch/adapters"
	patch "github.com/lintel/lintel/modules/patch/contract"
)

var engine = adapters.New()

// tree maps paths with forward slashes to files and links.
type tree map[string]*patch.File

func file(data string, mode fs.FileMode) *patch.File {
	return &patch.File{Data: []byte(data), Mode: mode}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (tr tree) write(t testing.TB) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for name, f := range tr {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if f.IsLink() {
			must(t, os.Symlink(string(f.Data), path))
			continue
		}
		must(t, os.WriteFile(path, f.Data, 0o600))
		must(t, os.Chmod(path, f.Mode))
	}
	return dir
}

// expect compares a folder with the tree. Of modes, only the bits in mask count.
func (tr tree) expect(t testing.TB, dir string, mask fs.FileMode) {
	t.Helper()
	found := tree{}
	must(t, filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error {
		must(t, err)
		name := filepath.ToSlash(strings.TrimPrefix(path, dir+string(filepath.Separator)))
		if e.IsDir() && !strings.HasPrefix(e.Name(), ".") {
			return nil
		}
		info, err := e.Info()
		must(t, err)
		data, _ := os.ReadFile(path)
		if target, err := os.Readlink(path); err == nil {
			data = []byte(target)
		}
		found[name] = file(string(data), info.Mode())
		return nil
	}))
	if got, want := found.show(mask), tr.show(mask); got != want {
		t.Fatalf("the folder holds\n%.3000s\nbut should hold\n%.3000s", got, want)
	}
}

func (tr tree) show(mask fs.FileMode) string {
	var b strings.Builder
	for _, name := range slices.Sorted(maps.Keys(tr)) {
		mode := tr[name].Mode & mask
		if tr[name].IsLink() {
			mode = fs.ModeSymlink
		}
		fmt.Fprintf(&b, "%q %v %q\n", name, mode, tr[name].Data)
	}
	return b.String()
}

// planTo is a plan such as undo makes.
func (tr tree) planTo(after tree, dir string) patch.Plan {
	all := maps.Clone(tr)
	maps.Copy(all, after)
	plan := patch.Plan{Dir: dir}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		plan.Changes = append(plan.Changes, patch.Change{Path: filepath.Join(dir, name), Before: tr[name], After: after[name]})
	}
	return plan
}

// expectGitAgrees has git apply the plan's diffs to a copy of the tree.
func (tr tree) expectGitAgrees(t testing.TB, plan patch.Plan, after tree) {
	t.Helper()
	var diff strings.Builder
	for _, update := range engine.Describe(plan) {
		diff.WriteString(update.Diff)
	}
	git := exec.Command("git", "apply", "--whitespace=nowarn")
	git.Dir, git.Stdin = tr.write(t), strings.NewReader(diff.String())
	git.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES="+filepath.Dir(git.Dir))
	if out, err := git.CombinedOutput(); err != nil {
		t.Fatalf("git apply: %v\n%s\n%.3000s", err, out, diff.String())
	}
	after.expect(t, git.Dir, 0o100)
}
