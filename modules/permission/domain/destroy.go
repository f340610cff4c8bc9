package domain

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const maxPath = 4096

// Destroys says what the script, run in dir, would destroy that undo cannot bring back. It knows the usual
// spellings, and is a guard against mistakes: a program can do the same without showing it.
func (s Script) Destroys(at Place, dir string) string {
	for _, c := range s.all() {
		var lost string
		switch c.program() {
		case "cd":
			if len(c.words) == 2 && len(dir) < maxPath {
				dir = at.locate(dir, c.words[1].text)
			}
		case "git":
			lost = c.gitDestroys()
		case "rm", "shred", "unlink", "mv":
			lost = c.removes(at, dir)
		case "find":
			deletes := c.has("-delete") || slices.ContainsFunc(c.inner.all(), func(run command) bool { return run.program() == "rm" })
			named := slices.ContainsFunc(c.words, inGitFolder) && !c.has("-prune -not !")
			everything := len(c.words) > 1 && contains(at.locate(dir, c.words[1].text), at.Workspace) &&
				!c.has("-name -iname -path -ipath -regex -iregex -empty")
			if deletes && (named || everything) {
				lost = "git's own files"
			}
		}
		if lost != "" {
			return c.String() + " would destroy " + lost + ", which undo cannot bring back"
		}
	}
	return ""
}

func (c command) gitDestroys() string {
	if len(c.words) < 2 {
		return ""
	}
	action := ""
	if len(c.words) > 2 {
		action = c.words[2].text
	}
	switch verb := c.words[1].text; {
	case verb == "clean" && c.flagged("xX") && !c.flagged("n", "--dry-run"):
		return "ignored files"
	case verb == "stash" && among(action, "drop clear"):
		return "a stash"
	case verb == "branch" && c.flagged("dDM", "--delete"), verb == "update-ref" && c.flagged("d"):
		return "a branch"
	case verb == "push" && (c.flagged("fd", "--force", "--force-with-lease", "--delete", "--mirror", "--prune") ||
		slices.ContainsFunc(c.words, func(w word) bool { return strings.IndexAny(w.text, "+:") == 0 })):
		return "a remote's commits"
	case verb == "reflog" && among(action, "expire delete drop"), verb == "prune" && !c.flagged("n", "--dry-run"),
		verb == "gc" && c.flagged("", "--prune"):
		return "git's record of earlier commits"
	case verb == "worktree" && action == "remove" && c.flagged("f", "--force"):
		return "another worktree's changes"
	}
	return ""
}

// flagged looks for one of the letters among the short options, or for a long one, which may be cut short.
func (c command) flagged(letters string, long ...string) bool {
	for _, w := range c.words[1:] {
		name, _, _ := strings.Cut(w.text, "=")
		switch {
		case name == "--":
			return false
		case strings.HasPrefix(name, "--"):
			if slices.ContainsFunc(long, func(option string) bool { return strings.HasPrefix(option, name) }) {
				return true
			}
		case strings.HasPrefix(name, "-"):
			// What follows git clean's -e is a pattern.
			if cluster, _, _ := strings.Cut(name, "e"); strings.ContainsAny(cluster, letters) {
				return true
			}
		}
	}
	return false
}

func (c command) removes(at Place, dir string) string {
	operands := c.words[1:]
	if c.program() == "mv" && len(operands) > 0 {
		operands = operands[:len(operands)-1]
	}
	for _, w := range operands {
		if inGitFolder(w) {
			return "git's own files"
		}
		if w.text == "" || !c.flagged("rR", "--recursive") {
			continue
		}
		target := filepath.Clean(at.join(dir, w.text))
		if matched, _ := filepath.Match(target, at.Workspace); matched || contains(target, at.Workspace) {
			return "the whole workspace"
		}
		if target == filepath.Join(at.Workspace, "*") {
			return "everything in the workspace, ignored files too"
		}
	}
	return ""
}

// inGitFolder leaves out lock files, whose removal is an everyday repair.
func inGitFolder(w word) bool {
	parts := strings.FieldsFunc(strings.ToLower(w.text), func(r rune) bool { return strings.ContainsRune("/{,}", r) })
	return !strings.HasSuffix(w.text, ".lock") && slices.ContainsFunc(parts, func(part string) bool {
		matched, _ := path.Match(strings.ReplaceAll(part, "[!", "[^"), ".git")
		return matched && part[0] == '.'
	})
}
