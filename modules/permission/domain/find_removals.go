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

// findRemovals lists the paths in the workspace that find may remove. With piped, rm gets what it prints.
func findRemovals(at Place, dir string, starts, expression []word, piped bool) (paths []string) {
	prunes := !command{words: expression}.has("-delete -depth")
	for _, start := range starts {
		for _, root := range named(at, dir, []word{start}) {
			spelt := strings.TrimSuffix(start.text, "/")
			if start.form == glob && !path.IsAbs(spelt) {
				spelt, _ = filepath.Rel(dir, root)
			} else if start.form == glob || strings.HasPrefix(spelt, "~") {
				spelt = root
			}
			_ = at.Tree(root, func(name string, entry fs.DirEntry, err error) error { // what cannot be listed, find cannot remove
				if err != nil {
					return nil
				}
				below := filepath.ToSlash(name[len(root):])
				t := trial{rest: expression, prunes: prunes, path: spelt + below, kind: entry.Type(), depth: strings.Count(below, "/")}
				if yes, _ := t.either(true); (t.removed || piped && yes) && !t.outside {
					paths = append(paths, name)
				}
				if entry.IsDir() && (t.pruned || entry.Name() == ".git") {
					return fs.SkipDir
				}
				return nil
			})
		}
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

	removed, pruned, outside bool
	guessed                  bool // a test that is not known was reached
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
	switch name := t.next().text; name {
	case "!", "-not":
		no, yes = t.step(reached)
		return yes, no
	case "(":
		defer t.next()
		return t.either(reached)
	case "-a", "-and", "-print", "-print0", "-xdev", "-depth":
	case "-delete": // it removes no folder that holds anything
		t.removed = t.removed || reached && !t.kind.IsDir()
	case "-exec", "-execdir":
		end := findCommandEnd(words, 0)
		t.rest, known = words[min(end+1, len(words)):], false
		t.removed = t.removed || reached && slices.ContainsFunc(words[:end], func(w word) bool { return namesRm(w.text) })
	case "-prune":
		t.pruned = t.pruned || t.prunes && reached && !t.guessed
	case "-maxdepth", "-mindepth":
		if n, err := strconv.Atoi(t.next().text); err == nil && name == "-mindepth" {
			t.outside = t.outside || t.depth < n
		} else if err == nil {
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

// namesRm also finds rm in the text of sh -c.
func namesRm(text string) bool {
	return slices.ContainsFunc(strings.Fields(text), func(name string) bool { return path.Base(name) == "rm" })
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
