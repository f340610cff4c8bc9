package adapters_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/prompt/adapters"
	prompt "github.com/lintel/lintel/modules/prompt/contract"
)

// world is a folder that holds a repository in repo, and the two homes.
type world struct {
	*testing.T
	top string
}

func newWorld(t *testing.T, files ...string) world {
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	w := world{t, top}
	w.write(append(files, "repo/.git/HEAD", "")...)
	return w
}

func (w world) path(name string) string { return filepath.Join(w.top, name) }

func (w world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// write takes names and texts in turn.
func (w world) write(files ...string) {
	for i := 0; i < len(files); i += 2 {
		w.must(os.MkdirAll(filepath.Dir(w.path(files[i])), 0o700))
		w.must(os.WriteFile(w.path(files[i]), []byte(files[i+1]), 0o600))
	}
}

func (w world) sources(dir string) adapters.Sources {
	return adapters.Sources{Dir: w.path(dir), Home: w.path("home"), User: w.path("user"), SkillDirs: []adapters.Part{{Path: w.path("plugin")}}}
}

func (w world) open(dir string) prompt.Compose {
	compose, _ := adapters.New(w.sources(dir))
	return compose
}

func (w world) touching(name string) prompt.Situation {
	return prompt.Situation{ContextWindow: 8000, Paths: []string{w.path(name)}}
}

// expect looks for the parts in order in the sections and their warnings. One that starts with ! must be nowhere.
func (w world) expect(sections []prompt.Section, parts ...string) {
	w.Helper()
	var all strings.Builder
	for _, s := range sections {
		all.WriteString(s.Text + "\nWARNING: " + s.Warning + "\n")
	}
	rest := all.String()
	for _, part := range parts {
		var found bool
		if banned, ok := strings.CutPrefix(part, "!"); ok {
			found = !strings.Contains(all.String(), banned)
		} else {
			_, rest, found = strings.Cut(rest, part)
		}
		if !found {
			w.Fatalf("want %q in:\n%.6000s", part, all.String())
		}
	}
}

func TestOnlyTheShortBaseIsStable(t *testing.T) {
	sections := newWorld(t).open("repo")(prompt.Situation{})
	if len(sections) != 2 || !sections[0].Stable || sections[1].Stable || len(sections[0].Text) > 1600 {
		t.Errorf("got %+v", sections)
	}
}

func TestEnvironmentSaysWhatTheModeMeans(t *testing.T) {
	w := newWorld(t)
	for setup, parts := range map[protocol.Setup][]string{
		{Mode: protocol.ModePlan}:                                    {"propose_plan", "!require_escalated"},
		{Mode: protocol.ModeBuild}:                                   {"each edit", "each command", "sandboxed"},
		{Mode: protocol.ModeEdit}:                                    {"!each edit", "each command"},
		{Mode: protocol.ModeAuto}:                                    {"!approves", "write only in", "require_escalated"},
		{Mode: protocol.ModeYolo}:                                    {"without a sandbox"},
		{Mode: protocol.ModeAuto, Sandbox: protocol.SandboxReadOnly}: {"cannot write"},
		{Mode: protocol.ModeAuto, ApprovalPolicy: protocol.AskNever}: {"is refused", "!require_escalated"},
	} {
		w.expect(w.open("repo")(prompt.Situation{Setup: setup})[1:], parts...)
	}
}

func TestInstructionsRunFromHomeToTheNearest(t *testing.T) {
	w := newWorld(t, "AGENTS.md", "ABOVE", "user/AGENTS.md", "USER", "home/AGENTS.md", "HOME",
		"repo/AGENTS.md", "\ufeffROOT\r\nline\r\n", "repo/CLAUDE.md", "SHADOWED",
		"repo/a/AGENTS.override.md", "OVERRIDE", "repo/a/AGENTS.md", "SHADOWED",
		"repo/a/b/AGENTS.md", " \n", "repo/a/b/CLAUDE.md", "FALLBACK", "repo/a/b/c/AGENTS.md", "DEEP",
		"repo/node_modules/x/AGENTS.md", "FOREIGN", "other/AGENTS.md", "FOREIGN")
	compose := w.open("repo/a")
	w.expect(compose(prompt.Situation{}), "USER", "HOME", "\n\nROOT\nline\nWARNING", "OVERRIDE", "!ABOVE", "!SHADOWED", "!FALLBACK")
	w.expect(compose(w.touching("repo/a/b/c/new/file.go")), "OVERRIDE", "FALLBACK", "DEEP")
	w.expect(compose(w.touching("repo/node_modules/x/y/index.js")), "!FOREIGN")
	w.expect(compose(w.touching("other/file.go")), "!FOREIGN")
	w.expect(compose(prompt.Situation{Setup: protocol.Setup{Cwd: w.path("other")}}), "withdrawn", "FOREIGN", "!ROOT", "!ABOVE")
}

func TestChangedInstructionsAreToldAgain(t *testing.T) {
	w := newWorld(t, "repo/AGENTS.md", "FIRST", "repo/a/AGENTS.md", "SUB")
	compose := w.open("repo")
	var resumed prompt.Situation
	for _, s := range compose(w.touching("repo/a/file.go")) {
		resumed.Told = append(resumed.Told, s.Name)
	}
	w.write("repo/AGENTS.md", "SECOND", "repo/a/AGENTS.md", "")
	w.expect(compose(prompt.Situation{}), "SECOND", w.path("repo/a")+" are withdrawn")
	w.must(os.Remove(w.path("repo/AGENTS.md")))
	w.write("repo/a/AGENTS.md", "BACK")
	w.expect(w.open("repo")(resumed), "BACK", w.path("repo")+" are withdrawn")
}

func TestOverBudgetTheMostSpecificStay(t *testing.T) {
	long := func(name string) string {
		return name + strings.Repeat("\nこれは規則です。", 150) + name + "-END"
	}
	w := newWorld(t, "home/AGENTS.md", long("HOME"), "repo/AGENTS.md", long("ROOT"), "repo/a/AGENTS.md", long("AAA"), "repo/b/AGENTS.md", long("BBB"))
	compose := w.open("repo")
	w.expect(compose(w.touching("repo/a/x")), "!HOME", "was left out", "ROOT", "!ROOT-END", "。\n[Cut", "was cut to", "AAA-END")
	w.expect(compose(w.touching("repo/b/x")), "!AAA", "ROOT", "BBB-END")
}
