package domain

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// findParts splits find's arguments into where it starts and its expression.
func findParts(words []word) (starts, expression []word) {
	for len(words) > 0 && among(words[0].text, "-H -L -P -E") {
		words = words[1:]
	}
	n := slices.IndexFunc(words, func(w word) bool { return strings.HasPrefix(w.text, "-") || among(w.text, "( !") })
	if n < 0 {
		n = len(words)
	}
	if n == 0 {
		return literals([]string{"."}), words
	}
	return words[:n], words[n:]
}

// find rehearses what find deletes and runs, and gives what it prints.
func (r *rehearsal) find(c command) output {
	starts, expression := findParts(c.words[1:])
	located := make([]word, len(starts))
	for i, start := range starts {
		located[i] = r.locate(start)
	}
	// reaching lists the files for which the action at an index of the expression may be reached.
	reaching := func(action int) (paths []string) {
		for i, start := range starts {
			paths = append(paths, r.at.found(start, located[i], expression, action)...)
		}
		r.affords(len(paths))
		return paths
	}
	inGit := slices.ContainsFunc(c.words, inGitFolder) && !c.has("-prune -not !")
	everything := located[0].form == literal && contains(r.at.Resolve(located[0].text), r.at.Workspace) &&
		!c.has("-name -iname -path -ipath -regex -iregex -empty")
	runsRm := slices.ContainsFunc(c.inner.all(), func(run command) bool { return run.program() == "rm" })
	if (c.has("-delete") || runsRm) && (inGit || everything) {
		r.ruin(c, "git's own files")
	}
	prints := len(expression)
	for i := 0; i < len(expression); i++ {
		switch action := i; expression[i].text {
		case "-delete":
			r.note(removal, literals(reaching(action))...)
		case "-print", "-print0":
			if prints != len(expression) {
				prints = -1
			} else {
				prints = action
			}
		case "-exec", "-execdir":
			i = findCommandEnd(expression, i)
			r.each(func() []string { return reaching(action) }, func(name string) { r.runOn(expression[action+1:i], "{}", name) })
		}
	}
	if prints < 0 || c.has("-printf -exec -execdir") {
		return printing(unseen)
	}
	return func() string { return strings.Join(reaching(prints), "\n") }
}

// found lists, as find spells them, the paths in the workspace for which the action at an index of the
// expression may be reached. The index past the end stands for the -print that is implied.
func (p Place) found(start, located word, expression []word, action int) (paths []string) {
	prunes := !command{words: expression}.has("-delete -depth")
	roots := p.named(located, false)
	adrift := located.form == unknown || roots == nil && contains(p.Resolve(located.text), p.Workspace)
	if located.form == unknown {
		roots = p.candidates([]string{located.text}, true)
	} else if adrift {
		roots = []string{p.Workspace}
	}
	for _, root := range roots {
		spelt := strings.TrimSuffix(start.text, "/")
		if dir, relative := strings.CutSuffix(located.text, "/"+start.text); start.form == glob && relative && !adrift {
			spelt, _ = filepath.Rel(dir, root)
		} else if adrift || start.form == glob || strings.HasPrefix(spelt, "~") {
			spelt = root
		}
		_ = p.Tree(root, func(name string, entry fs.DirEntry, err error) error { // what cannot be listed, find cannot reach
			if err != nil {
				return nil
			}
			below := filepath.ToSlash(name[len(root):])
			t := trial{rest: expression, action: len(expression) - action, prunes: prunes, adrift: adrift,
				path: spelt + below, kind: entry.Type(), depth: strings.Count(below, "/")}
			if yes, _ := t.either(true); (t.acted || t.action == 0 && yes) && !t.outside {
				paths = append(paths, t.path)
			}
			if entry.IsDir() && (t.pruned || entry.Name() == ".git") {
				return fs.SkipDir
			}
			return nil
		})
	}
	return paths
}

// trial runs find's expression on one file. Each step is told whether it may be reached, and says whether
// it may then hold and may fail. A test that is not known here may do both.
type trial struct {
	rest  []word
	path  string // as find spells it
	kind  fs.FileMode
	depth int
	// prunes is false where find looks into a folder before it tests it.
	prunes bool
	// adrift says that find starts somewhere else than the trial, so that depths are not known.
	adrift bool
	// action is the one that is asked about, as the number of words from it to the end.
	action int

	acted, pruned, outside bool
	guessed                bool // a test that is not known was reached
}

func (t *trial) sees(list string) bool { return len(t.rest) > 0 && among(t.rest[0].text, list) }

func (t *trial) next() (w word) {
	if len(t.rest) > 0 {
		w, t.rest = t.rest[0], t.rest[1:]
	}
	return w
}

func (t *trial) either(reached bool) (yes, no bool) {
	for no = reached; ; t.next() {
		holds, fails := no, false
		for len(t.rest) > 0 && !t.sees("-o -or )") {
			var failed bool
			holds, failed = t.step(holds)
			fails = fails || failed
		}
		if yes, no = yes || holds, fails; !t.sees("-o -or") {
			return yes, no
		}
	}
}

func (t *trial) step(reached bool) (yes, no bool) {
	holds, known := true, true
	words := t.rest
	// -delete removes no folder that holds anything.
	t.acted = t.acted || reached && len(words) == t.action && len(words) > 0 && (words[0].text != "-delete" || !t.kind.IsDir())
	switch name := t.next().text; name {
	case "!", "-not":
		no, yes = t.step(reached)
		return yes, no
	case "(":
		defer t.next()
		return t.either(reached)
	case "-a", "-and", "-print", "-print0", "-xdev", "-depth", "-delete":
	case "-exec", "-execdir":
		end := findCommandEnd(words, 0)
		t.rest, known = words[min(end+1, len(words)):], false
	case "-prune":
		t.pruned = t.pruned || t.prunes && reached && !t.guessed
	case "-maxdepth", "-mindepth":
		switch n, err := strconv.Atoi(t.next().text); {
		case err != nil || t.adrift:
		case name == "-mindepth":
			t.outside = t.outside || t.depth < n
		default:
			t.pruned = t.pruned || t.depth >= n
		}
	case "-empty": // nothing is lost with what is empty
		holds = false
	case "-type":
		letter := t.next().text
		holds, known = letter == "d" && t.kind.IsDir() || letter == "f" && t.kind.IsRegular(), among(letter, "d f l")
	case "-name", "-iname":
		holds, known = findMatches(t.next(), path.Base(t.path), name[1] == 'i')
	case "-path", "-ipath":
		holds, known = findMatches(t.next(), t.path, name[1] == 'i')
	default:
		known = false
	}
	t.guessed = t.guessed || reached && !known
	return reached && (holds || !known), reached && (!holds || !known)
}

// findMatches is path.Match with a slash as a character like any other.
func findMatches(pattern word, name string, fold bool) (matched, known bool) {
	text := strings.ReplaceAll(pattern.text, "[!", "[^")
	if fold {
		text, name = strings.ToLower(text), strings.ToLower(name)
	}
	matched, err := path.Match(strings.ReplaceAll(text, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
	return matched, err == nil && pattern.form != unknown
}
