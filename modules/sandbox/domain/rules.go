// Package domain decides what a command may see and reach: paths, variables, secrets and hosts.
package domain

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

// Rule sets the access to a path and all beneath it.
type Rule struct {
	Path   string
	Access sandbox.Access
	// Source, if set, is the thread's private stand-in, which commands see at Path.
	Source string
	// Loose lets the folders above Path be renamed, and files be moved in and out of them.
	Loose bool
}

// Rules describe the file system to commands and to file tools alike. The deepest rule wins, of two
// for one path the stricter, and what no rule covers is readable.
type Rules []Rule

// Reach is the access to the real file at path. A stand-in's writes never get there.
func (rules Rules) Reach(path string) sandbox.Access {
	rule := rules.deciding(path)
	if rule.Source != "" {
		return sandbox.Readable
	}
	return rule.Access
}

// ReachByAnyName is Reach for a path that is not known to be spelt as the rules are. File systems may
// ignore case, so a rule restricts a path that differs only in that. On Windows, a share or a device
// that no rule is on is hidden: it may be a local file by another name, or a host to log in to.
func (rules Rules) ReachByAnyName(path string) sandbox.Access {
	if volume := filepath.VolumeName(path); len(volume) > len("C:") &&
		!slices.ContainsFunc(rules, func(rule Rule) bool { return strings.EqualFold(filepath.VolumeName(rule.Path), volume) }) {
		return sandbox.Hidden
	}
	access := rules.Reach(path)
	for _, rule := range rules {
		if n := len(rule.Path); rule.Access < access && n <= len(path) && Within(path[:n], path) && path[:n] != rule.Path && strings.EqualFold(path[:n], rule.Path) {
			access = min(access, rules.Reach(rule.Path+path[n:]))
		}
	}
	return access
}

func (rules Rules) deciding(path string) Rule {
	best := Rule{Access: sandbox.Readable}
	for _, rule := range rules {
		if Within(rule.Path, path) && cmp.Or(len(rule.Path)-len(best.Path), int(best.Access-rule.Access)) > 0 {
			best = rule
		}
	}
	return best
}

// Mounts lists what to mount, parents first. Writable folders above a restricted path are listed
// too: a mount point cannot be renamed, so no command can move the path out from under its rule.
func (rules Rules) Mounts() Rules {
	var mounts Rules
	for _, rule := range rules {
		mounts = append(mounts, rules.deciding(rule.Path))
		for dir := filepath.Dir(rule.Path); !rule.Loose && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if above := rules.deciding(dir); above.Access == sandbox.Writable && above.Path != dir {
				pin := Rule{Path: dir, Access: sandbox.Writable}
				if above.Source != "" {
					pin.Source = filepath.Join(above.Source, dir[len(above.Path):])
				}
				mounts = append(mounts, pin)
			}
		}
	}
	slices.SortFunc(mounts, func(a, b Rule) int { return strings.Compare(a.Path, b.Path) })
	return slices.Compact(mounts)
}

// Within reports whether path is dir or lies beneath it. Both must be clean.
func Within(dir, path string) bool {
	const separator = string(filepath.Separator)
	rest, ok := strings.CutPrefix(path, dir)
	return ok && dir != "" && (rest == "" || strings.HasPrefix(rest, separator) || strings.HasSuffix(dir, separator))
}
