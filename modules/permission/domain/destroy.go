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
	var removed, replaced []string
	commands := s.all()
	for i, c := range commands {
		var lost string
		replaced = append(replaced, c.overwrites(at, dir)...)
		switch c.program() {
		case "cd":
			if len(c.words) == 2 && len(dir) < maxPath {
				dir = at.locate(dir, c.words[1].text)
			}
		case "git":
			lost = c.gitDestroys()
		case "rm", "shred", "unlink", "mv":
			lost = c.removes(at, dir)
			if c.program() != "mv" {
				removed = append(removed, named(at, dir, c.words[1:])...)
			}
		case "find":
			starts, expression := findParts(c.words[1:])
			deletes := c.has("-delete") || c.runsRm()
			piped := i+1 < len(commands) && commands[i+1].program() == "xargs" && commands[i+1].runsRm()
			inGit := slices.ContainsFunc(c.words, inGitFolder) && !c.has("-prune -not !")
			everything := contains(at.locate(dir, starts[0].text), at.Workspace) &&
				!c.has("-name -iname -path -ipath -regex -iregex -empty")
			if deletes && (inGit || everything) {
				lost = "git's own files"
			} else if deletes || piped {
				removed = append(removed, findRemovals(at, dir, starts, expression, piped)...)
			}
		}
		if lost != "" {
			return c.String() + " would destroy " + lost + ", which undo cannot bring back"
		}
	}
	for i, paths := range [][]string{removed, replaced} {
		if len(paths) == 0 {
			continue
		}
		if lost := at.Uncovered(at.Workspace, paths); lost != "" {
			return "it would " + [...]string{"remove ", "overwrite "}[i] + brief(lost) + ", which undo cannot bring back: it keeps no copy of ignored or very large files"
		}
	}
	return ""
}

func (c command) runsRm() bool {
	return slices.ContainsFunc(c.inner.all(), func(run command) bool { return run.program() == "rm" })
}

// overwrites lists the files in the workspace that a redirection, cp or mv would write over.
func (c command) overwrites(at Place, dir string) []string {
	paths := named(at, dir, c.outputs)
	if among(c.program(), "cp mv") && len(c.words) > 2 && !c.flagged("nt", "--no-clobber", "--target-directory") {
		last := len(c.words) - 1
		paths = named(at, dir, c.words[last:])
		for _, folder := range paths {
			for _, source := range c.words[1:last] {
				paths = append(paths, filepath.Join(folder, path.Base(source.text)))
			}
		}
	}
	// A folder is written into, not over.
	return slices.DeleteFunc(paths, func(name string) bool { return len(at.Glob(filepath.Join(name, "*"))) > 0 })
}

// named lists the paths in the workspace that operands name.
func named(at Place, dir string, operands []word) (paths []string) {
	for _, w := range operands {
		if w.text == "" || w.form == unknown || w.text[0] == '-' {
			continue
		}
		names := []string{at.join(dir, w.text)}
		if w.form == glob && contains(at.Workspace, names[0]) {
			names = slices.DeleteFunc(at.Glob(filepath.Clean(names[0])), func(name string) bool {
				return filepath.Base(name)[0] == '.' && path.Base(w.text)[0] != '.'
			})
		}
		for _, name := range names {
			// A link goes itself, not what it leads to.
			folder, base := filepath.Split(strings.TrimRight(name, "/"))
			if name = filepath.Join(at.Resolve(folder), base); contains(at.Workspace, name) {
				paths = append(paths, name)
			}
		}
	}
	return paths
}

// Rebuilt reports whether an ignored file or folder, or a slash-separated path from there, is by its name
// something that tools make again.
func Rebuilt(name string) bool {
	const (
		folders = "node_modules bower_components vendor dist build _build out output bin obj target debug release deps pods deriveddata " +
			"coverage htmlcov tmp temp log logs cache gen generated venv _site test-results playwright-report zig-out __pycache__ " +
			".venv .tox .nox .eggs .gradle .build .next .nuxt .output .svelte-kit .astro .angular .turbo .vite .tmp .dart_tool " +
			".nyc_output .coverage .ds_store thumbs.db"
		endings = ".o .a .so .dylib .dll .exe .obj .class .jar .wasm .pyc .pyo .test .out .prof .log .tmp .map .pid .tsbuildinfo .egg-info"
	)
	name = strings.ToLower(name)
	return !strings.HasPrefix(path.Base(name), ".env") && slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return among(part, folders) || among(path.Ext(part), endings) || part[0] == '.' && strings.HasSuffix(part, "cache") ||
			strings.HasPrefix(part, "cmake-build-") || strings.HasPrefix(part, "coverage.")
	})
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
