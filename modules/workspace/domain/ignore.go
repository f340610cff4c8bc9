// Package domain reads and applies git's ignore rules.
package domain

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
)

// Rules are the patterns of one ignore file, above those of the files that it overrides. Nil ignores
// nothing.
type Rules struct {
	outer    *Rules
	folder   string
	fold     bool
	patterns []pattern
}

type pattern struct {
	glob string
	// prefix and suffix are literal, and rule out most names without running the glob.
	prefix, suffix                       string
	literal, negated, folders, wholePath bool
}

// With adds an ignore file. folder is empty or ends in a slash; fold disregards case.
func (r *Rules) With(folder, text string, fold bool) *Rules {
	if fold {
		text = strings.ToLower(text)
	}
	added := &Rules{outer: r, folder: folder, fold: fold}
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		if p, ok := parse(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")); ok {
			added.patterns = append(added.patterns, p)
		}
	}
	if len(added.patterns) == 0 {
		return r
	}
	slices.Reverse(added.patterns)
	return added
}

// Ignore judges a path below the folders of all the rules, whose own folder is not ignored.
func (r *Rules) Ignore(path string, isFolder bool) bool {
	for ; r != nil; r = r.outer {
		below := path[len(r.folder):]
		if r.fold {
			below = strings.ToLower(below)
		}
		name := below[strings.LastIndexByte(below, '/')+1:]
		for i := range r.patterns {
			p, subject := &r.patterns[i], name
			if p.wholePath {
				subject = below
			}
			if (isFolder || !p.folders) && p.matches(subject) {
				return !p.negated
			}
		}
	}
	return false
}

func (p *pattern) matches(subject string) bool {
	if p.literal {
		return subject == p.prefix
	}
	return strings.HasSuffix(subject, p.suffix) && strings.HasPrefix(subject, p.prefix) && doublestar.MatchUnvalidated(p.glob, subject)
}

func parse(line string) (p pattern, ok bool) {
	trimmed := strings.TrimRight(line, " ")
	if escapes := len(trimmed) - len(strings.TrimRight(trimmed, `\`)); escapes%2 == 1 && trimmed != line {
		trimmed += " "
	}
	if trimmed == "" || trimmed[0] == '#' {
		return p, false
	}
	line, p.negated = strings.CutPrefix(trimmed, "!")
	line, p.folders = strings.CutSuffix(line, "/")
	if strings.HasSuffix(line, "/") { // no path ends in one
		return p, false
	}
	p.wholePath = strings.Contains(line, "/")
	line = strings.TrimPrefix(line, "/")
	first := strings.IndexAny(line, `*?[\`)
	if first < 0 {
		p.prefix, p.literal = line, true
		return p, true
	}
	// The slash after ** is optional, so it is no part of the suffix.
	p.prefix, p.suffix = line[:first], strings.TrimPrefix(line[strings.LastIndexAny(line, `*?]\`)+1:], "/")
	p.glob = dialect().Replace(narrowed(line))
	if strings.HasSuffix(p.glob, "/**") {
		p.glob += "/*" // for git, a/** does not match a itself
	}
	return p, doublestar.ValidatePattern(p.glob)
}

// narrowed mends readings that are not git's: a run of stars is two, a class may start with ], and a negated one never matches a slash.
func narrowed(glob string) string {
	if !strings.Contains(glob, "***") && !strings.Contains(glob, "[!") && !strings.Contains(glob, "[^") && !strings.Contains(glob, "[]") {
		return glob
	}
	return element().ReplaceAllStringFunc(glob, func(found string) string {
		switch {
		case found[0] == '*':
			return "**"
		case strings.HasPrefix(found, "[]"):
			return `[\` + found[1:]
		case found[0] != '[' || found[1] != '!' && found[1] != '^':
			return found
		case found[2] == ']' || found[2] == '-':
			return `[!/\` + found[2:]
		}
		return "[!/" + found[2:]
	})
}

// element matches an escape, a run of stars or a class.
var element = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\.|\*{3,}|\[(?:[!^]\]?|\]|\[:\w+:\]|\\.|[^]])(?:\[:\w+:\]|\\.|[^]])*\]`)
})

// dialect turns git's patterns into doublestar's, which has alternatives and no named classes.
var dialect = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, `\[`, `\[`, "{", `\{`, "}", `\}`,
		"[:alpha:]", "a-zA-Z", "[:digit:]", "0-9", "[:alnum:]", "a-zA-Z0-9", "[:upper:]", "A-Z", "[:lower:]", "a-z",
		"[:xdigit:]", "0-9a-fA-F", "[:space:]", " \t\r\n", "[:blank:]", " \t")
})
