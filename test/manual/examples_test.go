//go:build linux

package manual_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lintel/lintel/test/manual"
)

// kinds says how an example is checked, by the words of its fence. Run with -v to see the commands that are only parsed.
var kinds = map[string]func(*desk, manual.Example) error{
	"sh": shell, "sh options": options, "text crontab": crontab,
	"yaml settings": settings, "yaml policy": policy, "python rules": rules, "diff patch": patch,
	"markdown skill": skill, "markdown role": role, "markdown command": slashCommand, "markdown note": note,
	"js cell": cell, "js workflow": workflow,
	"json editor": editor, "lua editor": editor, "yaml steps": steps, "yaml pre-commit": preCommit,
	"jsonc messages": messages, "json log": logLine, "go client": goClient,

	// These need Node.js or Python, so test/integration/clients takes them from the pages.
	"ts sdk": nil, "ts socket": nil, "python sdk": nil,
	// tools/generate checks the graph. The other two are not for the reader to type.
	"mermaid": nil, "text diagram": nil, "text output": nil,
}

func (d *desk) try(e manual.Example) error {
	check, known := kinds[e.Kind]
	if !known {
		return fmt.Errorf("its fence says %q, which is none of the kinds in test/manual/examples_test.go", e.Kind)
	}
	if e.File != "" {
		d.write(filepath.Join(d.dir, e.File), e.Text)
	}
	if check == nil {
		return nil
	}
	return check(d, e)
}

// A page's examples run in order at one desk, so each may build on those above it.
func TestExamplesWork(t *testing.T) {
	for _, page := range manual.Pages(t) {
		t.Run(filepath.Base(page.Path), func(t *testing.T) {
			t.Parallel()
			d := newDesk(t)
			for _, e := range page.Examples {
				if err := d.try(e); err != nil {
					t.Errorf("%s:%d: %v", page.Path, e.Line, err)
				}
			}
			for _, span := range page.Spans {
				if err := d.mention(span); err != nil {
					t.Errorf("%s: `%s`: %v", page.Path, span, err)
				}
			}
		})
	}
}

func TestWrongExamplesFail(t *testing.T) {
	d := newDesk(t)
	for fenced, want := range map[string]string{
		"\nlintel models":                                  "none of the kinds",
		"yaml\nmode: plan":                                 "none of the kinds",
		"sh\nlintel thread":                                `no command "thread"`,
		"sh\nlintel web --open":                            "unknown flag: --open",
		"sh\ngo run ./cmd/archcheck graph --thin":          "unknown flag: --thin",
		"sh\ngit diff | lintel exec --mode bold 'Go on'":   "bold",
		"sh\ntest/bench/walk":                              "neither a known program",
		"yaml settings\nshape: x":                          "unknown key",
		"yaml settings\nkeys: {sned: enter}":               "sned",
		"yaml settings\nhooks: {Later: [{hooks: [{}]}]}":   "unknown key in hooks",
		"yaml policy\nversion: 1\nmodule: []":              "module",
		"python rules\nprefix_rule(['a'], match = ['b'])":  "match",
		"diff patch\n*** Begin Patch\n*** Delete File: no": "apply_patch",
		"js cell\nawait tools.read_files('x')":             "Script failed",
		"js workflow\nawait ask('x')":                      "ask",
		"markdown role\n---\nname: x\nText":                "x",
		"jsonc messages\n→ {\"method\":\"turn/begin\"}":    "turn/begin",
	} {
		page := manual.Parse("", []byte("```"+fenced+"\n```\n"))
		if err := d.try(page.Examples[0]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want an error with %q", fenced, err, want)
		}
	}
}
