package domain

import (
	"cmp"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Destroys says what shell text, run in dir with typed as its input, would destroy that undo cannot bring back.
// It knows the usual spellings, and is a guard against mistakes: a program can do the same without showing it.
func Destroys(text, typed string, at Place, dir string) string {
	const ignored, unkept = "ignored or very large files", "what commands change in writable_roots"
	if lost := destroysIn(text, typed, at, dir, ignored); lost != "" {
		return lost
	}
	kept := append([]string{at.Workspace}, at.Added...)
	for _, at.Workspace = range at.Added {
		if lost := destroysIn(text, typed, at, dir, ignored); lost != "" {
			return "in " + at.Workspace + ", " + lost
		}
	}
	at.Uncovered = at.outside(kept)
	for _, at.Workspace = range at.Unkept {
		if under(kept, at.Workspace) || Rebuilt(filepath.Base(at.Workspace)) {
			continue
		}
		if lost := destroysIn(text, typed, at, dir, unkept); lost != "" {
			return "in " + at.Workspace + ", " + lost
		}
	}
	return ""
}

func destroysIn(text, typed string, at Place, dir, lacking string) string {
	r := rehearsal{at: at, functions: map[string]*syntax.Stmt{}, variables: map[string]string{
		"PWD": dir, "HOME": at.UserHome, "TMPDIR": elsewhere, "$": fresh, "RANDOM": fresh,
	}}
	r.at.Tree = func(root string, visit fs.WalkDirFunc) error {
		return at.Tree(root, func(name string, entry fs.DirEntry, err error) error {
			if !r.affords(entryCost) {
				return fs.SkipAll
			}
			return visit(name, entry, err)
		})
	}
	if r.shell(text, nil, printing(cmp.Or(strings.ReplaceAll(typed, "\r", "\n"), unseen))); !r.affords(0) {
		return "it is too involved to tell whether it destroys what undo cannot bring back"
	}
	return at.beyondUndo(r.losses, lacking)
}

// destroy notes what a program does to the files that it is given.
func (r *rehearsal) destroy(c command) {
	switch program := c.program(); {
	case program == "git":
		r.ruin(c, c.gitDestroys())
	case among(program, "rm shred unlink"):
		operands, _ := c.operands("")
		r.remove(c, operands)
	case among(program, "cp mv install"), program == "ln" && c.flagged("f", "--force"):
		r.transfer(c)
	case program == "truncate", program == "tee" && !c.flagged("a", "--append"):
		operands, _ := c.operands("-s --size -r --reference")
		r.note(writeThrough, operands...)
	case among(program, "sed gsed perl") && c.inPlace():
		operands, _ := c.operands("-e --expression -f --file")
		r.note(revision, operands...)
	case program == "dd":
		for _, w := range c.words {
			if file, ok := strings.CutPrefix(w.text, "of="); ok {
				r.note(writeThrough, spelt(file))
			}
		}
	case program == "curl":
		r.note(writeThrough, c.values("o", "--output", "#046LNSfgiksv")...)
	case program == "wget":
		r.note(writeThrough, c.values("O", "--output-document", "46Sqv")...)
	case program == "sort":
		r.note(writeThrough, c.values("o", "--output", "MRVbdfghimnrsuz")...)
	case program == "rsync" && !c.flagged("n", "--dry-run"):
		r.rsync(c)
	}
}

// values gives those of an option, whose letter may follow the plain ones that take no value.
func (c command) values(letter, long, plain string) (files []word) {
	for i, w := range c.words {
		letters, option := strings.CutPrefix(w.text, "-")
		value, found := strings.CutPrefix(strings.TrimLeft(letters, plain), letter)
		if name, rest, _ := strings.Cut(w.text, "="); name == long {
			value, found = rest, true
		}
		switch {
		case !option || !found:
		case value != "":
			files = append(files, word{text: value, form: w.form})
		case i+1 < len(c.words):
			files = append(files, c.words[i+1])
		}
	}
	return files
}

// inPlace looks for the -i of sed and perl, which may follow other letters that take no value.
func (c command) inPlace() bool {
	return c.flagged("", "--in-place") || slices.ContainsFunc(c.words, func(w word) bool {
		letters, option := strings.CutPrefix(w.text, "-")
		return option && strings.HasPrefix(strings.TrimLeft(letters, "0123456789aElnprsuwz"), "i")
	})
}

// operands leaves out the options, and gives the values of those that are listed as taking one.
func (c command) operands(valued string) (operands []word, values map[string]word) {
	values = map[string]word{}
	for i := 1; i < len(c.words); i++ {
		switch w := c.words[i]; {
		case w.text == "--":
			return append(operands, c.words[i+1:]...), values
		case !strings.HasPrefix(w.text, "-"):
			operands = append(operands, w)
		case among(w.text, valued) && i+1 < len(c.words):
			i++
			values[w.text] = c.words[i]
		default:
			if name, value, ok := strings.Cut(w.text, "="); ok {
				values[name] = word{text: value, form: w.form}
			}
		}
	}
	return operands, values
}

func (r *rehearsal) remove(c command, operands []word) {
	recursive := c.flagged("rR", "--recursive")
	for _, w := range operands {
		switch target := filepath.Clean(r.locate(w).text); {
		case r.gitsOwn(w):
			r.ruin(c, "git's own files")
		case w.text == "" || !recursive:
		case strings.Trim(strings.ReplaceAll(filepath.ToSlash(target), unseen, ""), "/*") == "" && strings.Contains(target, unseen):
			r.ruin(c, "a folder that is not known until it runs")
		case contains(target, r.at.Workspace), matches(target, r.at.Workspace):
			r.ruin(c, "the whole workspace")
		case target == filepath.Join(r.at.Workspace, "*"):
			r.ruin(c, "everything in the workspace, ignored files too")
		}
	}
	r.note(removal, operands...)
	for _, w := range operands {
		r.note(removal, r.formerNames(r.locate(w))...)
	}
}

func matches(pattern, name string) bool {
	matched, _ := filepath.Match(pattern, name)
	return matched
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
	case verb == "clean" && (c.flagged("xX") || c.has(unseen) && !c.has("--")) && !c.flagged("n", "--dry-run"):
		return "ignored files"
	case verb == "clean" && c.forces() > 1 && !c.flagged("n", "--dry-run"):
		return "nested repositories"
	case verb == "submodule" && c.has("deinit"):
		return "a submodule's ignored and uncommitted files"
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

// forces counts the -f options of git clean.
func (c command) forces() (n int) {
	for _, w := range c.words {
		if cluster, _, _ := strings.Cut(w.text, "e"); w.text == "--force" {
			n++
		} else if strings.HasPrefix(cluster, "-") {
			n += strings.Count(cluster, "f")
		}
	}
	return n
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

// gitsOwn is inGitFolder from where the shell stands. It leaves out a repository that the command itself makes elsewhere.
func (r *rehearsal) gitsOwn(w word) bool {
	at := r.locate(w)
	if contains(r.at.Workspace, at.text) {
		return inGitFolder(w) || r.at.InGitFolder(at.text)
	}
	return inGitFolder(w) && (at.form != literal || len(r.at.Glob(quoteGlob(at.text))) > 0)
}

// inGitFolder leaves out lock files, whose removal is an everyday repair.
func inGitFolder(w word) bool {
	parts := strings.FieldsFunc(strings.ToLower(w.text), func(r rune) bool { return strings.ContainsRune("/{,}", r) })
	return !strings.HasSuffix(w.text, ".lock") && slices.ContainsFunc(parts, func(part string) bool {
		matched, _ := path.Match(strings.ReplaceAll(part, "[!", "[^"), ".git")
		return matched && part[0] == '.'
	})
}
