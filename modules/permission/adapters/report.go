package adapters

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	permission "github.com/lintel/lintel/modules/permission/contract"
	"github.com/lintel/lintel/modules/permission/domain"
)

// Check is a question to some rule files, answered in the JSON of Codex's execpolicy check.
type Check struct {
	Files []string
	// Resolve tries an absolute program by its name too.
	Resolve, Pretty bool
}

// Run prints the rules that match argv, which must not be empty.
func (c Check) Run(out io.Writer, argv []string) error {
	files, err := readFiles(c.Files)
	if err != nil {
		return err
	}
	rules, err := domain.Load(files)
	if err != nil {
		return err
	}
	type match struct {
		Prefix        []string `json:"matchedPrefix"`
		Decision      string   `json:"decision"`
		Program       string   `json:"resolvedProgram,omitempty"`
		Justification string   `json:"justification,omitempty"`
	}
	report := struct {
		Matches  []map[string]match `json:"matchedRules"`
		Decision string             `json:"decision,omitempty"`
	}{Matches: []map[string]match{}}
	strictest := permission.Allow
	for _, m := range rules.Matches(argv, c.Resolve) {
		report.Matches = append(report.Matches, map[string]match{"prefixRuleMatch": {m.Prefix, domain.DecisionName(m.Verdict), m.Program, m.Justification}})
		strictest = max(strictest, m.Verdict)
		report.Decision = domain.DecisionName(strictest)
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	if c.Pretty {
		encoder.SetIndent("", "  ")
	}
	return encoder.Encode(report)
}

// Explain prints a decision for a person.
func Explain(out io.Writer, d permission.Decision) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s\n", [...]string{"allow", "ask", "deny"}[d.Verdict], d.Reason)
	if d.Verdict != permission.Deny {
		fmt.Fprintf(&text, "sandbox: %s\n", d.Sandbox)
	}
	if d.AlwaysAsk {
		text.WriteString("No rule, hook or earlier answer spares this question.\n")
	}
	for _, rule := range d.Rules {
		fmt.Fprintf(&text, "always would save: %s\n", rule)
	}
	_, err := io.WriteString(out, text.String())
	return err
}
