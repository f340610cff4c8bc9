//go:build unix

package adapters_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	prompt "github.com/lintel/lintel/modules/prompt/contract"
)

func (w world) link(name, target string) {
	w.must(os.MkdirAll(filepath.Dir(w.path(name)), 0o700))
	w.must(os.Symlink(w.path(target), w.path(name)))
}

func TestLinksPullInNoSecret(t *testing.T) {
	for name, target := range map[string]string{
		"repo/AGENTS.md":                 "user/notes/AGENTS.md",
		"repo/CLAUDE.md":                 "repo/.env",
		"repo/AGENTS.override.md":        "repo/.git/config",
		"repo/sub":                       "user/notes",
		"repo/.agents/skills/x/SKILL.md": "user/notes/x/SKILL.md",
		"repo/.agents/skills/x":          "user/notes/x",
		"repo/.agents/skills":            "user/notes",
		"plugin/x":                       "user/notes/x",
	} {
		w := newWorld(t, "user/notes/AGENTS.md", "SECRET", "user/notes/x/SKILL.md", "SECRET", "repo/.env", "SECRET", "repo/.git/config", "SECRET")
		w.link(name, target)
		s := w.touching("repo/sub/file")
		s.Input = "$x"
		w.expect(w.open("repo")(s), "!SECRET", "was not loaded: it links to")
	}
}

func TestHonestLinksWork(t *testing.T) {
	w := newWorld(t, "repo/docs/rules.md", "INSIDE", "dotfiles/rules", "PERSONAL", "repo/tools/x/SKILL.md", "Shared")
	w.link("repo/AGENTS.md", "repo/docs/rules.md")
	w.link("home/AGENTS.md", "dotfiles/rules")
	w.link("repo/.claude/skills", "repo/tools")
	w.expect(w.open("repo")(prompt.Situation{}), "PERSONAL", "INSIDE", "- x: Shared", "!not loaded")
}

func TestFIFOsAreNotWaitedFor(t *testing.T) {
	w := newWorld(t, "repo/.agents/skills/x/other", "", "home/other", "")
	for _, name := range []string{"home/AGENTS.md", "home/skills", "repo/AGENTS.md", "repo/.agents/skills/x/SKILL.md", "repo/.agents/skills/y"} {
		w.must(syscall.Mkfifo(w.path(name), 0o600))
	}
	w.expect(w.open("repo")(prompt.Situation{}), "not a regular file", "not a regular file", "not a regular file")
}
