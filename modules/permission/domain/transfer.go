package domain

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// transfer notes what cp and its kin write over, and what mv takes away.
func (r *rehearsal) transfer(c command) {
	sources, values := c.operands("-t --target-directory -S --suffix -m -o -g")
	target, given := values["-t"]
	if !given {
		target, given = values["--target-directory"]
	}
	if last := len(sources) - 1; !given && last > 0 {
		sources, target = sources[:last], sources[last]
	} else if !given {
		return
	}
	if c.program() == "mv" {
		// What a confined command puts in a temporary folder goes with the thread.
		if to := r.locate(target); to.form != unknown && !contains(r.at.Workspace, r.at.Resolve(to.text)) {
			r.note(removal, sources...)
		}
		if slices.ContainsFunc(sources, r.gitsOwn) {
			r.ruin(c, "git's own files")
		}
		r.rename(sources, target)
	}
	if c.program() != "ln" && c.flagged("n", "--no-clobber") {
		return
	}
	how := replacement
	if c.program() == "cp" {
		how = writeThrough
	}
	r.note(how, target)
	for _, source := range sources {
		r.note(how, word{text: target.text + "/" + path.Base(source.text), form: max(target.form, source.form)})
		if c.program() == "cp" && c.flagged("rRa", "--recursive", "--archive") {
			for _, name := range r.names([]word{source}) {
				into := target
				if !c.flagged("T", "--no-target-directory") {
					into.text += "/" + path.Base(name)
				}
				r.merge(r.locate(spelt(name)), r.locate(into))
			}
		}
	}
}

// merge notes the files that a copy of one folder's content into another writes over.
func (r *rehearsal) merge(from, into word) {
	if from.form != literal || into.form != literal {
		return
	}
	root := r.at.Resolve(from.text)
	_ = r.at.Tree(root, func(name string, entry fs.DirEntry, err error) error { // what cannot be listed is not copied
		switch target := into.text + name[len(root):]; {
		case err != nil:
		case !entry.IsDir():
			r.note(writeThrough, word{text: target})
		case len(r.at.Glob(quoteGlob(target))) == 0:
			return fs.SkipDir
		}
		return nil
	})
}

// rsync takes a source that ends in a slash for its content.
func (r *rehearsal) rsync(c command) {
	operands, _ := c.operands("-e -f --exclude --include --filter --exclude-from")
	last := len(operands) - 1
	if last < 1 {
		return
	}
	target := operands[last]
	if slices.ContainsFunc(c.words, func(w word) bool { return strings.HasPrefix(w.text, "--del") }) {
		r.note(removal, target)
	}
	if c.has("--ignore-existing") {
		return
	}
	r.note(replacement, target)
	for _, name := range r.names(operands[:last]) {
		into := target
		if !strings.HasSuffix(name, "/") {
			into.text += "/" + path.Base(name)
		}
		r.merge(r.locate(spelt(name)), r.locate(into))
	}
}

// move is a file or folder that the command has given another name. Both paths are absolute.
type move struct{ from, to string }

// rename notes both names that a source may get, since the target may be a folder by then.
func (r *rehearsal) rename(sources []word, target word) {
	to := r.locate(target)
	if to.form == unknown {
		return
	}
	for _, source := range sources {
		if from := r.locate(source); from.form != unknown {
			for _, name := range r.at.globbed(from) {
				if name = filepath.Clean(name); r.affords(stepCost) {
					r.moves = append(r.moves, move{name, filepath.Clean(to.text)}, move{name, filepath.Join(to.text, filepath.Base(name))})
				}
			}
		}
	}
}

// formerNames lists what goes with a located operand, by the names that it had before the command moved it.
func (r *rehearsal) formerNames(removed word) []word {
	if removed.form == unknown {
		return nil
	}
	names := []word{{text: filepath.Clean(removed.text), form: removed.form}}
	for _, m := range slices.Backward(r.moves) {
		if !r.affords(entryCost * len(names)) {
			break
		}
		for _, w := range names {
			earlier := word{text: m.from}
			if rest, inside := strings.CutPrefix(w.text, m.to+string(filepath.Separator)); inside {
				earlier = word{text: filepath.Join(m.from, rest), form: w.form}
			} else if !contains(w.text, m.to) && (w.form != glob || !matches(w.text, m.to)) {
				continue
			}
			if !slices.Contains(names, earlier) {
				names = append(names, earlier)
			}
		}
	}
	return names[1:]
}
