package domain

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.starlark.net/syntax"
)

const (
	maxSuggestions = 5
	maxRuleLength  = 300
)

// Suggest returns the rules that would allow all the open commands next time, or none if a few narrow
// ones cannot. With exact, they allow no other arguments; with unsandboxed, they lift the sandbox.
func (c Cover) Suggest(exact, unsandboxed bool) (rules []string) {
	for _, open := range c.Open {
		if open.doubt != "" || open.runsItsInput() {
			return nil
		}
		words, extras := open.words, ", exact=True"
		if n := open.task(); n > 0 && !exact {
			words, extras = words[:n], ""
		}
		if unsandboxed {
			extras += ", unsandboxed=True"
		}
		quoted := make([]string, len(words))
		for i, w := range words {
			if varies(w) || !utf8.ValidString(w.text) {
				return nil
			}
			quoted[i] = syntax.Quote(w.text, false)
		}
		rule := fmt.Sprintf(`prefix_rule(pattern=[%s], decision="allow"%s)`, strings.Join(quoted, ", "), extras)
		if !slices.Contains(rules, rule) {
			rules = append(rules, rule)
		}
		if len(rules) > maxSuggestions || len(rule) > maxRuleLength {
			return nil
		}
	}
	return rules
}

// task counts the leading words that name one everyday job, whatever arguments follow. It is 0 for the rest.
func (c command) task() int {
	tokens := texts(c.words[:min(3, len(c.words))])
	verb := func(i int, list string) bool { return i < len(tokens) && among(tokens[i], list) }
	named := len(tokens) == 3 && !strings.HasPrefix(tokens[2], "-")
	switch {
	case verb(0, "pytest tsc mypy"),
		// A yes to checking the format is no yes to rewriting files.
		verb(0, "eslint prettier gofmt") && slices.ContainsFunc(texts(c.words), func(w string) bool { return among(w, "-w --write --fix") }):
		return 1
	case verb(0, "go") && verb(1, "build test vet fmt"),
		verb(0, "cargo") && verb(1, "build test check clippy fmt"),
		verb(0, "git") && verb(1, "add commit"),
		verb(0, "npm pnpm yarn bun dotnet swift mvn gradle make just") && verb(1, "test build lint"),
		verb(0, "golangci-lint") && verb(1, "run"), verb(0, "ruff") && verb(1, "check format"):
		return 2
	case verb(0, "npm pnpm yarn") && verb(1, "run") && named,
		verb(0, "python python3") && verb(1, "-m") && verb(2, "pytest unittest mypy"):
		return 3
	}
	return 0
}

// runsItsInput reports whether an interpreter may take its program from a pipe, which no rule can pin down.
func (c command) runsItsInput() bool {
	const interpreters = shells + " fish pwsh powershell cmd python pypy node deno bun ruby perl php lua osascript Rscript source"
	return slices.ContainsFunc(Script{c}.all(), func(c command) bool {
		if !among(strings.TrimRight(c.program(), "0123456789."), interpreters) && c.program() != "." {
			return false
		}
		args := texts(c.words[1:])
		if len(args) > 1 && among(args[0], "-m -c -e") {
			return false
		}
		return len(args) == 0 || strings.HasPrefix(args[0], "-") || strings.HasPrefix(args[0], "/dev/") || strings.HasPrefix(args[0], "/proc/")
	})
}

// SuggestHost returns the rule that would allow one port of a host, if it can be written.
func SuggestHost(host string, port int) []string {
	if host = HostName(host); !plainHost(host) || !utf8.ValidString(host) || port < 1 || port > 65535 {
		return nil
	}
	scheme, usual := map[int]string{80: "http", 443: "https"}[port]
	if !usual {
		host, scheme = net.JoinHostPort(host, strconv.Itoa(port)), "socks5_tcp"
	}
	return []string{fmt.Sprintf(`network_rule(host=%s, protocol=%q, decision="allow")`, syntax.Quote(host, false), scheme)}
}

// SuggestTool returns the rule that would allow one tool, unless its name would be read as a pattern.
func SuggestTool(name string) []string {
	if strings.ContainsAny(name, `*?[\`) || !utf8.ValidString(name) {
		return nil
	}
	return []string{fmt.Sprintf(`tool_rule(name=%s, decision="allow")`, syntax.Quote(name, false))}
}
