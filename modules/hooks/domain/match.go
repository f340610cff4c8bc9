package domain

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/dlclark/regexp2/v2"
	"mvdan.cc/sh/v3/syntax"
)

const nameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_- ,|"

// matcher reads a list of names, or else a JavaScript regular expression that may match anywhere.
func matcher(text string) (func(string) bool, error) {
	if text = strings.TrimSpace(text); text == "" || text == "*" {
		return func(string) bool { return true }, nil
	}
	if strings.Trim(text, nameCharacters) == "" {
		names := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" ,|", r) })
		return func(name string) bool { return slices.Contains(names, name) }, nil
	}
	pattern, err := regexp2.Compile(text, regexp2.ECMAScript)
	if err != nil {
		return nil, fmt.Errorf("the matcher %q is neither a list of names nor a regular expression: %w", text, err)
	}
	pattern.MatchTimeout = time.Second
	return func(name string) bool {
		found, err := pattern.MatchString(name)
		return found || err != nil
	}, nil
}

// Starts reports whether a SessionStart hook wants this source.
func (h Hook) Starts(source string) bool { return h.matches(source) }

// Wants reports whether the hook is about this view of a call, in the project at root and for a user with that home.
func (h Hook) Wants(view View, root, home string) bool {
	others := []string{view.Own}
	if view.Name == "Agent" {
		others = append(others, "Task") // its name in older scripts
	}
	// Another name counts only where it is spelt out, so that "^(?!Bash)" leaves commands alone.
	if !h.matches(view.Name) && !slices.ContainsFunc(others, func(name string) bool { return strings.Contains(h.Matcher, name) && h.matches(name) }) {
		return false
	}
	tool, pattern, narrowed := strings.Cut(strings.TrimSuffix(h.If, ")"), "(")
	named, _ := doublestar.Match(tool, view.Name) // a malformed pattern names nothing
	if tool != "" && !named && !slices.Contains(others, tool) && !strings.HasPrefix(view.Name, tool+"__") && (tool != "Edit" || view.Name != "Write") {
		return false
	}
	if command, ok := view.Input["command"].(string); ok && narrowed {
		return runs(command, pattern)
	}
	if path, ok := view.Input["file_path"].(string); ok && narrowed {
		return names(path, pattern, root, home)
	}
	return true
}

// runs reports whether a shell text may hold a command that fits the pattern. In doubt it does.
func runs(text, pattern string) bool {
	if prefix, ok := strings.CutSuffix(pattern, ":*"); ok {
		pattern = prefix + " *"
	}
	expression := strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")
	if prefix, ok := strings.CutSuffix(expression, " .*"); ok {
		expression = prefix + "( .*)?"
	}
	fits, err := regexp.Compile("(?s)^" + expression + "$")
	if err != nil {
		return true
	}
	return holds(text, fits, len(strings.Fields(strings.TrimSuffix(pattern, " *"))), maxShells)
}

// maxShells is how deep shells are followed into the text that they are given.
const maxShells = 4

// holds takes an expansion among a command's first fixed words for a fit.
func holds(text string, fits *regexp.Regexp, fixed, depth int) (found bool) {
	script, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil || depth == 0 {
		return true
	}
	for node := range syntax.Preorder(script) {
		if call, ok := node.(*syntax.CallExpr); ok {
			var words []string
			for i, word := range call.Args {
				source := text[word.Pos().Offset():word.End().Offset()]
				found = found || i < fixed && strings.ContainsAny(source, "$`")
				if quote := source[:1]; quote == `"` || quote == "'" {
					source = strings.TrimSuffix(source[1:], quote)
				}
				words = append(words, source)
			}
			// After a wrapper, any of the next few words may start the command.
			for i, word := range words[:min(len(words), 16)] {
				rest, program := strings.Join(append([]string{""}, words[i+1:]...), " "), filepath.Base(word)
				found = found || fits.MatchString(word+rest) || fits.MatchString(program+rest)
				if slices.Contains([]string{"sh", "bash", "zsh", "eval"}, program) {
					found = found || slices.ContainsFunc(words[i+1:], func(inner string) bool { return holds(inner, fits, fixed, depth-1) })
					break
				}
				if !slices.Contains([]string{"env", "sudo", "timeout", "time", "nice", "nohup", "stdbuf", "xargs", "command", "exec"}, filepath.Base(words[0])) {
					break
				}
			}
		}
	}
	return found
}

// names reports whether a pattern names the file: one without a slash at any depth, any other from the
// root, unless it starts with ~/ or //.
func names(path, pattern, root, home string) bool {
	if rest, ok := strings.CutPrefix(pattern, "~/"); ok {
		root, pattern = home, "./"+rest
	}
	switch rel, err := filepath.Rel(root, path); {
	case strings.HasPrefix(pattern, "//"):
		pattern = pattern[1:]
	case !strings.Contains(pattern, "/"):
		path = filepath.Base(path)
	case err == nil:
		path, pattern = rel, strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
	}
	found, err := doublestar.Match(pattern, filepath.ToSlash(path))
	return found || err != nil
}
