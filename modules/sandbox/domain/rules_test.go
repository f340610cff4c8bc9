package domain_test

import (
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	"github.com/lintel/lintel/modules/sandbox/domain"
)

func TestAnotherSpellingOpensNothing(t *testing.T) {
	var rules domain.Rules
	for path, access := range map[string]sandbox.Access{
		"/work": sandbox.Writable, "/work/.git/hooks": sandbox.Readable, "/home": sandbox.Hidden, "/home/skills": sandbox.Readable,
		"//server/share/added": sandbox.Writable,
	} {
		rules = append(rules, domain.Rule{Path: filepath.FromSlash(path), Access: access})
	}
	cases := map[string]sandbox.Access{
		"/work/A": sandbox.Writable, "/work/.GIT/Hooks/a": sandbox.Readable, "/work/.GIT/hooksmith": sandbox.Writable, "/WORK/a": sandbox.Readable,
		"/HOME/auth.json": sandbox.Hidden, "/home/SKILLS/a": sandbox.Hidden, "/home/skills/a": sandbox.Readable, "/HOMER": sandbox.Readable,
		"//server/share/added/a": sandbox.Writable, "//server/share/a": sandbox.Readable,
	}
	if runtime.GOOS == "windows" {
		cases[`\\?\C:\home\auth.json`], cases[`\\server\second\a`] = sandbox.Hidden, sandbox.Hidden
	}
	for path, want := range cases {
		if got := rules.ReachByAnyName(filepath.FromSlash(path)); got != want {
			t.Errorf("%s: got %v, want %v", path, got, want)
		}
	}
}

func TestCredentialsOfWindowsPrograms(t *testing.T) {
	roaming := t.TempDir()
	paths := domain.Credentials(t.TempDir(), func(name string) string { return map[string]string{"APPDATA": roaming}[name] })
	if !slices.Contains(paths, filepath.Join(roaming, "GitHub CLI")) {
		t.Errorf("gh's folder is not among %q", paths)
	}
}
