package domain

import (
	"errors"
	"fmt"
	"net"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"go.starlark.net/starlark"
	"mvdan.cc/sh/v3/syntax"

	permission "github.com/lintel/lintel/modules/permission/contract"
)

func (d *declarations) prefix(c call) error {
	var (
		rule                     prefixRule
		pattern, match, notMatch = new(starlark.List), new(starlark.List), new(starlark.List)
		decision                 = "allow"
		justification            starlark.Value
	)
	err := c.unpack("pattern", &pattern, "decision?", &decision, "match?", &match, "not_match?", &notMatch,
		"justification?", &justification, "exact?", &rule.exact, "unsandboxed?", &rule.unsandboxed)
	if err != nil {
		return err
	}
	if rule.Ruling, err = c.ruling(decision, justification); err != nil {
		return err
	}
	if rule.unsandboxed && rule.Verdict != permission.Allow {
		return errors.New(`unsandboxed goes only with decision="allow"`)
	}
	for element := range pattern.Elements() {
		choices, _ := stringList(element)
		if token, ok := starlark.AsString(element); ok {
			choices = []string{token}
		}
		if len(choices) == 0 {
			return fmt.Errorf("a pattern holds strings and lists of alternative strings, not %s", element)
		}
		rule.pattern = append(rule.pattern, choices)
	}
	if len(rule.pattern) == 0 {
		return errors.New("the pattern is empty")
	}
	d.rules.prefixes = append(d.rules.prefixes, rule)
	return errors.Join(d.expect(rule, match, true), d.expect(rule, notMatch, false))
}

func (d *declarations) expect(rule prefixRule, examples *starlark.List, want bool) error {
	for example := range examples.Elements() {
		argv, _ := stringList(example)
		if text, ok := starlark.AsString(example); ok {
			argv = exampleTokens(text)
		}
		if len(argv) == 0 {
			return fmt.Errorf("the example %s is neither a command nor a list of its words", example)
		}
		d.tests = append(d.tests, func() error {
			alone := Rules{prefixes: []prefixRule{rule}, executables: d.rules.executables}
			switch got := len(alone.Matches(argv, true)) > 0; {
			case want && !got:
				return fmt.Errorf("%s: the rule does not match its example %s", rule.Source, example)
			case got && !want:
				return fmt.Errorf("%s: the rule matches %s, which is in not_match", rule.Source, example)
			}
			return nil
		})
	}
	return nil
}

// exampleTokens splits at spaces and removes quotes. Operators and expansions are plain text in an example.
func exampleTokens(text string) (tokens []string) {
	if !strings.ContainsAny(text, "\"'\\#\t\r\n") { // the usual example, for which a shell parser costs more than all the rest of its rule
		return strings.FieldsFunc(text, func(r rune) bool { return r == ' ' })
	}
	var escaped strings.Builder
	var quote rune
	for skip, runes := false, []rune(text); len(runes) > 0; runes = runes[1:] {
		switch r := runes[0]; {
		case skip:
			skip = false
		case r == '\\' && quote != '\'':
			skip = true
		case r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case quote == 0 && strings.ContainsRune("|&;<>()", r), quote != '\'' && strings.ContainsRune("$`", r):
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(runes[0])
	}
	for source, err := range syntax.NewParser().WordsSeq(strings.NewReader(escaped.String())) {
		if err != nil {
			return nil
		}
		tokens = append(tokens, readWord(source).text)
	}
	return tokens
}

func (d *declarations) network(c call) error {
	var host, scheme, decision string
	var justification starlark.Value
	err := c.unpack("host", &host, "protocol", &scheme, "decision", &decision, "justification?", &justification)
	if err != nil {
		return err
	}
	if decision == "deny" {
		decision = "forbidden"
	}
	rule := hostRule{host: HostName(host)}
	if rule.Ruling, err = c.ruling(decision, justification); err != nil {
		return err
	}
	usual, known := map[string]int{"http": 80, "https": 443, "https_connect": 443, "http-connect": 443, "socks5_tcp": 0, "socks5_udp": -1}[scheme]
	if !known {
		return fmt.Errorf(`protocol must be "http", "https", "socks5_tcp" or "socks5_udp", not %q`, scheme)
	}
	if name, port, err := net.SplitHostPort(strings.TrimSpace(host)); err == nil {
		rule.host = HostName(name)
		if rule.port, _ = strconv.Atoi(port); rule.port < 1 || rule.port > 65535 {
			rule.host = ""
		}
	} else if rule.Verdict == permission.Allow {
		rule.port = usual
	}
	if !plainHost(rule.host) {
		return fmt.Errorf("host must be one name or address, with no scheme, path or wildcard, not %q", host)
	}
	d.rules.hosts = append(d.rules.hosts, rule)
	return nil
}

func plainHost(host string) bool { return host != "" && !strings.ContainsAny(host, "*/?# \t\n") }

func (d *declarations) tool(c call) error {
	var rule toolRule
	var justification starlark.Value
	decision := "allow"
	err := c.unpack("name", &rule.pattern, "decision?", &decision, "justification?", &justification)
	if err != nil {
		return err
	}
	if _, err := path.Match(rule.pattern, ""); err != nil || rule.pattern == "" {
		return fmt.Errorf("%q is not a tool's name or a pattern of names", rule.pattern)
	}
	rule.Ruling, err = c.ruling(decision, justification)
	d.rules.tools = append(d.rules.tools, rule)
	return err
}

func (d *declarations) executable(c call) error {
	var name string
	var list starlark.Value
	if err := c.unpack("name", &name, "paths", &list); err != nil {
		return err
	}
	if name != filepath.Base(name) {
		return fmt.Errorf("name must be a program's name without a folder, not %q", name)
	}
	paths, ok := stringList(list)
	if !ok {
		return errors.New("paths must be a list of strings")
	}
	for i, program := range paths {
		if !filepath.IsAbs(program) || strings.TrimSuffix(filepath.Base(program), ".exe") != name {
			return fmt.Errorf("%q must be an absolute path that ends in %s", program, name)
		}
		paths[i] = filepath.Clean(program)
	}
	d.rules.executables[name] = paths
	return nil
}
