package domain

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	permission "github.com/lintel/lintel/modules/permission/contract"
)

// Rules are what a set of rule files says. The zero value holds none.
type Rules struct {
	prefixes []prefixRule
	hosts    []hostRule
	tools    []toolRule
	// executables maps a program's name to the only paths that may stand for it.
	executables map[string][]string
}

// Ruling is one rule's word.
type Ruling struct {
	Verdict       permission.Verdict
	Justification string
	// Source is the rule's file and line.
	Source string
}

func (r Ruling) String() string {
	if r.Justification == "" {
		return "the rule at " + r.Source
	}
	return fmt.Sprintf("the rule at %s (%s)", r.Source, r.Justification)
}

type prefixRule struct {
	Ruling
	pattern [][]string
	// exact allows no further arguments, and unsandboxed lets the command leave the sandbox.
	exact, unsandboxed bool
}

type hostRule struct {
	Ruling
	host string
	port int // 0 for any
}

type toolRule struct {
	Ruling
	pattern string
}

// fits says whether the words match. Where the shell has yet to compute a word that matters, they only may.
func (r prefixRule) fits(words []word) (surely, maybe bool) {
	for i, choices := range r.pattern {
		switch {
		case i == len(words):
			return false, false
		case varies(words[i]):
			return false, true
		case !slices.Contains(choices, words[i].text):
			return false, false
		}
	}
	rest := words[len(r.pattern):]
	surely = !r.exact || len(rest) == 0
	return surely, surely || !slices.ContainsFunc(rest, func(w word) bool { return !varies(w) })
}

func renamed(words []word, program string) []word {
	return slices.Concat([]word{{text: program}}, words[1:])
}

// Restrict returns the strictest rule that forbids a command of the script or asks about it, and what it is
// about. Such a rule holds for a program of that name in any folder, and inside any wrapper.
func (r *Rules) Restrict(script Script) (strictest Ruling, about string) {
	for _, c := range script.all() {
		byName := c.words
		if program := c.program(); program != "" && program != c.words[0].text {
			byName = renamed(c.words, program)
		}
		for _, rule := range r.prefixes {
			if rule.Verdict <= strictest.Verdict {
				continue
			}
			named, maybe := rule.fits(byName)
			if spelt, _ := rule.fits(c.words); named || spelt {
				strictest, about = rule.Ruling, c.String()
			} else if maybe && strictest.Verdict == permission.Allow {
				strictest, about = rule.Ruling, "what "+c.String()+" may turn out to be"
				strictest.Verdict = permission.Ask
			}
		}
	}
	return strictest, about
}

// Cover is how far the allow rules reach over a script.
type Cover struct {
	// By are the rules that apply, and Open is what neither they nor being read-only account for.
	By   []Ruling
	Open Script
}

// Cover applies the allow rules or, with unsandboxed, only those that let a command leave the sandbox.
func (r *Rules) Cover(script Script, unsandboxed bool) (cover Cover) {
	for _, c := range script {
		if rule, ok := r.allowing(c, unsandboxed); ok {
			cover.By = append(cover.By, rule)
		} else if c.plain {
			inner := r.Cover(c.inner, unsandboxed)
			cover.By, cover.Open = append(cover.By, inner.By...), append(cover.Open, inner.Open...)
		} else if c.changes() != "" {
			cover.Open = append(cover.Open, c)
		}
	}
	return cover
}

func (r *Rules) allowing(c command, unsandboxed bool) (Ruling, bool) {
	if c.doubt != "" || len(c.words) == 0 {
		return Ruling{}, false
	}
	byName := c.words
	if paths, listed := r.executables[c.program()]; !varies(c.words[0]) && (slices.Contains(paths, c.words[0].text) || !listed && c.installed()) {
		byName = renamed(c.words, c.program())
	}
	for _, rule := range r.prefixes {
		if rule.Verdict == permission.Allow && (rule.unsandboxed || !unsandboxed) {
			named, _ := rule.fits(byName)
			if spelt, _ := rule.fits(c.words); named || spelt {
				return rule.Ruling, true
			}
		}
	}
	return Ruling{}, false
}

// Match is a rule that fits an argument list.
type Match struct {
	Ruling
	Prefix []string
	// Program is the path that was matched by its last name, if any.
	Program string
}

// Matches lists the rules that fit argv as it stands, in their order. With resolve, and if there are none,
// an absolute program is tried by its name, unless host_executable lists other paths for that.
func (r *Rules) Matches(argv []string, resolve bool) (matches []Match) {
	words := literals(argv)
	for _, rule := range r.prefixes {
		if surely, _ := rule.fits(words); surely {
			matches = append(matches, Match{Ruling: rule.Ruling, Prefix: argv[:len(rule.pattern)]})
		}
	}
	if len(matches) > 0 || !resolve || !filepath.IsAbs(argv[0]) {
		return matches
	}
	program := filepath.Clean(argv[0])
	if paths, listed := r.executables[filepath.Base(program)]; !listed || slices.Contains(paths, program) {
		matches = r.Matches(slices.Concat([]string{filepath.Base(program)}, argv[1:]), false)
	}
	for i := range matches {
		matches[i].Program = program
	}
	return matches
}

// Host returns the strictest rule for a connection.
func (r *Rules) Host(host string, port int) (Ruling, bool) {
	var found []Ruling
	for _, rule := range r.hosts {
		if rule.host == HostName(host) && (rule.port == 0 || rule.port == port) {
			found = append(found, rule.Ruling)
		}
	}
	return strictest(found)
}

// Tool returns the strictest rule for an external tool.
func (r *Rules) Tool(name string) (Ruling, bool) {
	var found []Ruling
	for _, rule := range r.tools {
		if matched, _ := path.Match(rule.pattern, name); matched {
			found = append(found, rule.Ruling)
		}
	}
	return strictest(found)
}

func strictest(rulings []Ruling) (Ruling, bool) {
	if len(rulings) == 0 {
		return Ruling{}, false
	}
	return slices.MaxFunc(rulings, func(a, b Ruling) int { return cmp.Compare(a.Verdict, b.Verdict) }), true
}

// HostName gives the one spelling by which a host is compared.
func HostName(host string) string {
	return strings.ToLower(strings.TrimRight(strings.Trim(strings.TrimSpace(host), "[]"), "."))
}
