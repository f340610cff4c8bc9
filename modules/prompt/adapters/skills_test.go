package adapters_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/prompt/adapters"
	prompt "github.com/lintel/lintel/modules/prompt/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

func TestFrontMatterAsPeopleWriteIt(t *testing.T) {
	plain := protocol.Skill{Name: "pdf", Description: "Use when: filling form #2"}
	explicit := protocol.Skill{Name: "folder", Description: "Title", Explicit: true}
	for text, want := range map[string]protocol.Skill{
		"---\nname: pdf\ndescription: Use when: filling form #2\n---\nBody":                                    plain,
		"\ufeff--- \r\nname: pdf # short\r\ndescription: Use when: filling form #2\r\n---\r\nBody":             plain,
		"\n---\nname: 'pdf'\ndescription: \"Use when: filling form \\x232\"\n---":                              plain,
		"---\nname: pdf\ndescription: >-\n  Use when:\n  filling form #2\nmeta:\n  name: no\n---\n":            plain,
		"---\nname: pdf\ndescription: |\n  Use when:\n\n  filling form #2\n# note\nx: [a: b\n---\n":            plain,
		"---\nname: pdf\ndescription:\n  Use when: filling\n  form #2\ndisable-model-invocation: false\n---\n": plain,
		"---\nname: Fill PDF\ndescription: \"Quoted\" start\x1b\n---\n":                                        {Name: "Fill-PDF", Description: `"Quoted" start`},
		"# Title\n\nBody": {Name: "folder", Description: "Title"},
		"---\ndisable-model-invocation: True # mine\n---\n# Title": explicit,
	} {
		w := newWorld(t, "repo/.claude/skills/folder/SKILL.md", text)
		want.Path = w.path("repo/.claude/skills/folder/SKILL.md")
		if got := w.sources("repo").Skills(); !slices.Equal(got, []protocol.Skill{want}) {
			t.Errorf("%q gave %+v", text, got)
		}
	}
}

func TestTheNearestSkillWinsItsName(t *testing.T) {
	w := newWorld(t)
	shelves := []string{"repo/a/.agents/skills", "repo/agents/skills", "repo/.agents/skills/group", "repo/.claude/skills", "home/skills", "user/.agents/skills", "user/.claude/skills", "plugin"}
	for i, shelf := range shelves {
		w.write(fmt.Sprintf("%s/s%d/SKILL.md", shelf, i), "Wins", fmt.Sprintf("%s/s%d/SKILL.md", shelf, max(0, i-1)), map[bool]string{true: "Wins", false: "Loses"}[i == 0])
	}
	skills := w.sources("repo/a").Skills()
	if len(skills) != len(shelves) || slices.ContainsFunc(skills, func(s protocol.Skill) bool { return s.Description != "Wins" }) {
		t.Errorf("got %+v", skills)
	}
}

func TestBodiesLoadOnUse(t *testing.T) {
	w := newWorld(t, "home/skills/own/SKILL.md", "Mine\nOWN BODY", "home/skills/own/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n",
		"home/skills/torn/SKILL.md", "---\nname: torn")
	if _, offered := adapters.New(w.sources("repo")); len(offered) > 0 {
		t.Error("the tool is offered with nothing to load")
	}
	w.write("home/skills/pdf/SKILL.md", "Forms\nPDF BODY")
	compose, offered := adapters.New(w.sources("repo"))
	w.expect(compose(prompt.Situation{Input: `$pdfs $pdf-x $pdf.x a$pdf \$pdf $PDF`}), "- pdf: Forms", "no closing ---", "!BODY", "!Mine")
	w.expect(compose(prompt.Situation{Input: "$own的话, then ($pdf)."}), "OWN BODY", "PDF BODY")

	load := func(name string) (tools.Action, error) {
		return offered[0].Prepare(t.Context(), tools.Turn{}, []byte(`{"name":"`+name+`"}`))
	}
	action, err := load("pdf")
	w.must(err)
	result, err := action.Run(t.Context(), tools.Grant{Limit: 10_000})
	sections := compose(prompt.Situation{Input: "$pdf."})
	if named := sections[len(sections)-1]; err != nil || result.Topic != named.Name || result.Text != named.Text {
		t.Errorf("the tool gave %+v, %v; $pdf gave %+v", result, err, named)
	}
	for name, want := range map[string]string{"own": "only the user", "../pdf": "no skill"} {
		if _, err := load(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTheListFallsBackToNames(t *testing.T) {
	w := newWorld(t)
	for i := range 100 {
		w.write(filepath.Join("plugin", fmt.Sprintf("a-rather-long-name-%02d", i), "SKILL.md"), strings.Repeat("é", 300))
	}
	compose := w.open("repo")
	list := compose(prompt.Situation{ContextWindow: 200_000})[2:]
	w.expect(list, "name-00: "+strings.Repeat("é", 249)+"…\n", "name-98\n", "name-99\n", "by name alone and 0 are left out")
	if n := utf8.RuneCountInString(list[0].Text); n > 20_000 || n < 19_000 {
		t.Errorf("the list has %d characters", n)
	}
	w.expect(compose(prompt.Situation{ContextWindow: 8000}), "name-00\n", "!name-99", "are left out")
}
