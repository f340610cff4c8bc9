package domain_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"go.starlark.net/syntax"

	"github.com/lintel/lintel/modules/permission/domain"
)

func load(text string) (*domain.Rules, error) {
	return domain.Load([]domain.RuleFile{{Name: "f.rules", Text: []byte(text)}})
}

// The rules that a question offers to save do load, and spare that question.
func FuzzSuggestedRules(f *testing.F) {
	f.Add(`go test ./... && env A=b ./run "a\"b" 'c d' | tee out`, false)
	f.Add(`bash -c 'npm run build; make é'`, true)
	f.Fuzz(func(t *testing.T, text string, exact bool) {
		none, _ := load("")
		script := domain.Parse(text)
		offered := strings.Join(none.Cover(script, exact).Suggest(exact, exact), "\n")
		rules, err := load(offered)
		if err != nil {
			t.Fatalf("%s: %v", offered, err)
		}
		if open := rules.Cover(script, exact).Open; offered != "" && len(open) > 0 {
			t.Errorf("%s leaves %v open", offered, open)
		}
	})
}

// However an argument is quoted, a rule sees what the program would get.
func FuzzQuoting(f *testing.F) {
	f.Add(`a "b" \$c 'd' *{e,f}`)
	f.Fuzz(func(t *testing.T, argument string) {
		if argument == "" || !utf8.ValidString(argument) || strings.ContainsAny(argument, "\x00\r\n") {
			return
		}
		rules, err := load(fmt.Sprintf(`prefix_rule(["run", %s], "allow", exact=True)`, syntax.Quote(argument, false)))
		if err != nil {
			return
		}
		for _, quoted := range []string{
			"'" + strings.ReplaceAll(argument, "'", `'\''`) + "'",
			`"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace(argument) + `"`,
			`\` + strings.Join(strings.Split(argument, ""), `\`),
		} {
			if open := rules.Cover(domain.Parse("run "+quoted), false).Open; len(open) > 0 {
				t.Errorf("%s is read as %v", quoted, open)
			}
		}
	})
}

// A rule file reads the same with a BOM and CRLF, and a refusal names it.
func FuzzRuleFile(f *testing.F) {
	f.Add("for v in [\"push\", \"pull\"]:\n  prefix_rule([\"git\", [v, \"x\"]], \"prompt\", match=[\"git x\"], justification=\"why\")\n" +
		"network_rule(host=\"a.example\", protocol=\"https\", decision=\"allow\")\ntool_rule(\"mcp__a__*\", \"forbidden\")\nhost_executable(name=\"git\", paths=[\"/bin/git\"])\n")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.ContainsAny(text, "\r\ufeff") || !utf8.ValidString(text) {
			return
		}
		outcome := func(text string) string {
			rules, err := load(text)
			if err != nil {
				if !strings.HasPrefix(err.Error(), "f.rules:") {
					t.Errorf("%q names no file", err)
				}
				return "refused"
			}
			return fmt.Sprint(rules.Restrict(domain.Parse("git push"))) + fmt.Sprint(rules.Host("a.example", 443)) + fmt.Sprint(rules.Tool("mcp__a__b"))
		}
		if clean, saved := outcome(text), outcome("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")); clean != saved {
			t.Errorf("clean: %s\nsaved: %s", clean, saved)
		}
	})
}
