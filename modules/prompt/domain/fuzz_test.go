package domain_test

import (
	"encoding/json"
	"strings"
	"testing"

	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
	"github.com/lintel/lintel/modules/prompt/domain"
)

// What a skill or a command puts in a list is one line of plain text, and its body is a part of its file.
func FuzzSkill(f *testing.F) {
	f.Add("---\nname: a b # c\ndescription: >\n  Use: \"it\"\n  \x1b[2J\nargument-hint: '[x]'\n---\n# Title\n$1 $ARGUMENTS[0]", "policy:\n  allow_implicit_invocation: false")
	f.Fuzz(func(t *testing.T, text, policy string) {
		skill, _ := domain.ParseSkill("a/SKILL.md", text, policy)
		command, _ := domain.ParseCommand("c", text)
		if listed := skill.Name + " " + skill.Description + " " + command.Description + " " + command.ArgumentHint; listed != plaintext.InertLine(listed) {
			t.Errorf("%q is not one plain line", listed)
		}
		if !strings.Contains(text, command.Body) {
			t.Errorf("the body is %q", command.Body)
		}
		if got := command.Expand(policy); !strings.Contains(command.Body, "$") && !strings.HasPrefix(got, command.Body) {
			t.Errorf("it expands to %q", got)
		}
	})
}

// A description reads the same in either kind of quotes.
func FuzzDescription(f *testing.F) {
	f.Add(":")
	f.Add(`it's: "so" # \n`)
	f.Fuzz(func(t *testing.T, text string) {
		if text = plaintext.Words(text); text == "" || len(text) > 1000 {
			return
		}
		double, _ := json.Marshal(text)
		for _, written := range []string{string(double), "'" + strings.ReplaceAll(text, "'", "''") + "'", "|\n  " + text} {
			if skill, err := domain.ParseSkill("a/SKILL.md", "---\ndescription: "+written+"\n---\nBody", ""); err != nil || skill.Description != text {
				t.Errorf("%s is read as %q, %v", written, skill.Description, err)
			}
		}
	})
}
