package git_test

import (
	"os"
	"path/filepath"
	"testing"

	git "github.com/lintel/lintel/modules/git/contract"
)

func repository(t *testing.T, commands ...[]string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	runner := git.Runner{Dir: dir, Options: []string{"-c", "user.name=t", "-c", "user.email=t@example.com"}}
	for _, args := range append([][]string{{"init", "-q"}}, commands...) {
		if _, err := runner.Output(t.Context(), args...); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestAHooksRepositoryCountsOnlyIfItIsHeeded(t *testing.T) {
	own, hooked := repository(t), repository(t)
	t.Setenv("GIT_DIR", filepath.Join(hooked, ".git"))
	for heed, want := range map[git.Heed]string{git.Settings: own, git.Nothing: own, git.All: hooked} {
		got, err := git.Runner{Dir: own, Heed: heed}.Line(t.Context(), "rev-parse", "--absolute-git-dir")
		if err != nil || filepath.Dir(filepath.FromSlash(got)) != want {
			t.Errorf("with Heed %d: %s, %v", heed, got, err)
		}
	}
}

func TestAWorktreeCountsOnlyIfItsRepositoryNamesIt(t *testing.T) {
	main := repository(t, []string{"commit", "-qm", "start", "--allow-empty"}, []string{"worktree", "add", "-q", "linked"})
	linked, claimant := filepath.Join(main, "linked"), t.TempDir()
	if err := os.WriteFile(filepath.Join(claimant, ".git"), []byte("gitdir: "+filepath.Join(main, ".git", "worktrees", "linked")), 0o600); err != nil {
		t.Fatal(err)
	}
	for top, want := range map[string]string{linked: filepath.Join(main, ".git"), claimant: "", main: ""} {
		if got := git.Shared(git.Top(filepath.Join(top, "a", "b"))); got != want {
			t.Errorf("%s shares %q, want %q", top, got, want)
		}
	}
}
