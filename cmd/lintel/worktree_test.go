//go:build linux

package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	patches "github.com/lintel/lintel/modules/patch/adapters"
	patch "github.com/lintel/lintel/modules/patch/contract"
)

func TestWhatAMergeMakesOfEachPairOfChanges(t *testing.T) {
	const start = `git init -q; mkdir dir; echo a >dir/a; printf '1\r\n2\r\n3\r\n4\r\n' >crlf; printf 'a\0' >bin; ln -s crlf link; echo out >.gitignore
		git add -A; git -c user.name=t -c user.email=t@example.com commit -qm start; echo new >"$(printf 'odd \377')"`
	for name, c := range map[string]struct {
		theirs, ours string
		// Either the merge is refused with these words, or this check passes after it.
		refusal, check string
		kept           bool
	}{
		"both edit a file with CRLF":   {theirs: `sed -i s/1/x/ crlf`, ours: `sed -i s/4/y/ crlf`, check: `printf 'x\r\n2\r\n3\r\ny\r\n' | cmp - crlf`},
		"a mode and a content":         {theirs: `chmod +x bin`, ours: `printf 'b\0' >bin`, check: `test -x bin && grep -qa b bin`},
		"the same change":              {theirs: `echo b >dir/a`, ours: `echo b >dir/a`, check: `grep -q b dir/a`},
		"a link":                       {theirs: `ln -sf bin link`, check: `test $(readlink link) = bin && test -s crlf`},
		"a name that is not UTF-8":     {theirs: `for f in odd*; do echo more >>"$f"; done`, check: `grep -q more odd*`},
		"a commit":                     {theirs: `echo b >dir/a; git -c user.name=t -c user.email=t@example.com commit -qam b`, check: `grep -q b dir/a`},
		"a file comes to be ignored":   {theirs: `git rm -q --cached crlf; echo crlf >>.gitignore`, check: `test -s crlf`},
		"ignored output":               {theirs: `echo x >out; echo b >dir/a`, check: `grep -q b dir/a && ! test -e out`, kept: true},
		"both edit a binary file":      {theirs: `printf 'b\0' >bin`, ours: `printf 'c\0' >bin`, refusal: "bin: it is not text"},
		"both add a file":              {theirs: `echo b >new`, ours: `echo c >new`, refusal: "new:1: the lines conflict"},
		"an edit and a deletion":       {theirs: `echo b >dir/a`, ours: `rm dir/a`, refusal: "dir/a: one side deleted it"},
		"a folder became a link here":  {theirs: `echo b >dir/b`, ours: `mv dir other; ln -s other dir`, refusal: "dir is no folder here"},
		"a folder became a link there": {theirs: `rm -r dir; ln -s .. dir`, refusal: "dir: it is a folder here"},
	} {
		t.Run(name, func(t *testing.T) {
			sh := func(dir, script string) {
				t.Helper()
				cmd := exec.Command("sh", "-ec", script)
				cmd.Dir = dir
				if out, err := cmd.CombinedOutput(); err != nil {
					t.Fatalf("%s: %v\n%s", script, err, out)
				}
			}
			origin, err := filepath.EvalSymlinks(t.TempDir())
			must(t, err)
			sh(origin, start)
			store := site{home: t.TempDir()}.worktrees()
			dir, leave, err := store.Enter(t.Context(), "one", origin)
			must(t, err)
			if store.Remove(t.Context(), protocol.WorktreeRemoveParams{ID: "one", Force: true}) == nil {
				t.Fatal("a worktree in use was removed")
			}
			sh(dir, c.theirs)
			sh(origin, c.ours)
			must(t, leave())

			plan, merged, err := store.Merge(t.Context(), "one", patch.Site{Dir: origin}, false)
			if c.refusal == "" {
				must(t, err)
				must(t, patches.New().Apply(plan))
				must(t, merged())
				sh(origin, c.check)
			} else if err == nil || !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("the merge gave %v", err)
			}
			if left, err := store.List(t.Context(), origin); err != nil || (len(left) == 1) != (c.kept || c.refusal != "") {
				t.Errorf("left are %+v (%v)", left, err)
			}
		})
	}
}

// Git reads the entries of all worktrees when it adds one, and gives up on one that is half deleted.
func TestWorktreesComeAndGoAtOnce(t *testing.T) {
	origin, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	start := exec.Command("sh", "-ec", "git init -q; git -c user.name=t -c user.email=t@example.com commit -qm start --allow-empty")
	start.Dir = origin
	must(t, start.Run())
	store := site{home: t.TempDir()}.worktrees()
	var group sync.WaitGroup
	for _, id := range strings.Fields("a b c d e f") {
		group.Go(func() {
			for range 5 {
				_, leave, err := store.Enter(t.Context(), id, origin)
				if err == nil {
					err = leave()
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
}
