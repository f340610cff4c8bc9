package domain

import (
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

// Exception lets some files break one rule for a time.
type Exception struct {
	Rule    string   `yaml:"rule" doc:"The rule that is lifted." required:""`
	Paths   []string `yaml:"paths" doc:"The files and folders for which it is lifted; * and ** work." required:""`
	Reason  string   `yaml:"reason" doc:"Why." required:""`
	Expires string   `yaml:"expires" doc:"The last day on which it applies, in UTC, as YYYY-MM-DD." required:""`
}

var expiredException = register(Rule{
	ID: "expired-exception", Firm: true,
	Help:   "An exception past its date no longer applies, and must be renewed or removed. No baseline covers this.",
	Remedy: "An exception without an end would be a second policy. Mend the code and delete the entry, or set a later date.",
	onGraph: func(t *Tree) []finding {
		var findings []finding
		for i, e := range t.policy.Exceptions {
			if e.expired() {
				findings = append(findings, t.policy.found(fmt.Sprintf("exceptions[%d].expires", i), fmt.Sprint(e.Rule, e.Paths),
					fmt.Sprintf("the exception from %s for %s expired on %s (%s)", e.Rule, listOrNone(e.Paths), e.Expires, e.Reason),
					"mend what it covered and delete it, or ask the policy's owner for a later date"))
			}
		}
		return findings
	},
})

func (e Exception) expired() bool { return e.Expires < time.Now().UTC().Format(time.DateOnly) }

func (p *Policy) excuses(rule, file string) bool {
	return slices.ContainsFunc(p.Exceptions, func(e Exception) bool {
		if e.Rule != rule || e.expired() {
			return false
		}
		for name := file; !matchesAny(e.Paths, name); name = path.Dir(name) {
			if name == "." {
				return false
			}
		}
		return true
	})
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
}

// Liftable lists the rules that an exception can lift.
func Liftable() []string {
	var ids []string
	for _, rule := range Rules() {
		if !rule.Firm {
			ids = append(ids, rule.ID)
		}
	}
	return ids
}

func (p *Policy) validateExceptions() error {
	ids := Liftable()
	for i, e := range p.Exceptions {
		at := fmt.Sprintf("exceptions[%d]", i)
		_, err := time.Parse(time.DateOnly, e.Expires)
		switch {
		case !slices.Contains(ids, e.Rule):
			return p.fault(at+".rule", "%q is not a rule that an exception can lift; %s", e.Rule, suggest(e.Rule, ids, "those are "+listOrNone(ids)))
		case len(e.Paths) == 0:
			return p.fault(at, "the exception has no paths; list the files or folders that it is for")
		case e.Reason == "":
			return p.fault(at, "the exception has no reason; say why it is needed")
		case err != nil:
			return p.fault(at+".expires", "the exception needs a last day; write \"expires: YYYY-MM-DD\"")
		}
		if err := p.cleanPatterns(at+".paths", e.Paths); err != nil {
			return err
		}
	}
	return nil
}
