package domain

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// loss is one thing that a command does away with.
type loss struct {
	how harm
	// what is an absolute path or pattern, unless it starts with unseen. Of a ruin, it is the whole reason.
	what word
}

type harm int

const (
	ruin harm = iota // no file needs to be looked at
	removal
	replacement  // of a file, or of a link itself
	writeThrough // to a file, or to where a link leads
	revision     // of a file's text; most such edits are meant, so only names that are known count
)

func (r *rehearsal) ruin(c command, lost string) {
	if lost != "" {
		r.losses = append(r.losses, loss{ruin, word{text: c.String() + " would destroy " + lost + ", which undo cannot bring back"}})
	}
}

func (r *rehearsal) note(how harm, operands ...word) {
	for _, w := range operands {
		if at := r.locate(w); w.text != "" && r.affords(len(at.text)) {
			r.losses = append(r.losses, loss{how, at})
		}
	}
}

// locate puts the shell's folder before an operand.
func (r *rehearsal) locate(w word) word {
	if !strings.HasPrefix(w.text, unseen) {
		w.text = r.at.join(r.variable("PWD"), w.text)
	}
	if strings.Contains(w.text, unseen) {
		w.form = unknown
	}
	if _, rest, _ := strings.Cut(w.text, unseen); slices.Contains(strings.Split(rest, "/"), "..") {
		w.text = unseen + "/" + strings.TrimLeft(rest[strings.LastIndex(rest, "/..")+1:], "./")
	}
	return w
}

// beyondUndo describes the first of the losses that undo could not make good, since it keeps no copy of lacking.
func (p Place) beyondUndo(losses []loss, lacking string) string {
	why := ", which undo cannot bring back: it keeps no copy of " + lacking
	var paths [4][]string
	seen := map[loss]bool{}
	for _, l := range losses {
		if l.how == ruin {
			return l.what.text
		}
		if seen[l] || l.how == revision && l.what.form == unknown {
			continue
		}
		seen[l] = true
		kind := min(int(l.how-removal), 1)
		if l.what.form == unknown {
			paths[2+kind] = append(paths[2+kind], l.what.text)
			continue
		}
		for _, name := range p.named(l.what, l.how == writeThrough) {
			// A folder is written into, not over.
			if l.how == removal || len(p.Glob(quoteGlob(name)+"/*")) == 0 {
				paths[kind] = append(paths[kind], name)
			}
		}
	}
	const blind = "its files are not known until it runs, and it may "
	for i, verb := range []string{"it would remove ", "it would overwrite ", blind + "remove ", blind + "overwrite "} {
		if i >= 2 {
			paths[i] = p.candidates(paths[i], i == 2)
		}
		if lost := p.Uncovered(p.Workspace, paths[i]); lost != "" {
			return verb + brief(lost) + why
		}
	}
	return ""
}

// outside gives the Uncovered of a folder of which undo keeps only what lies in the kept ones.
func (p Place) outside(kept []string) func(string, []string) string {
	return func(root string, targets []string) string {
		for _, target := range targets {
			if name, _ := within(root, target); !under(kept, target) && !Rebuilt(filepath.ToSlash(name)) && p.Matters(target) {
				return name
			}
		}
		return ""
	}
}

func under(roots []string, path string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return contains(root, path) })
}

// named lists the paths in the workspace that a located operand names.
func (p Place) named(w word, follow bool) (paths []string) {
	for _, name := range p.globbed(w) {
		folder, base := filepath.Split(name)
		if follow || base == "" {
			name = p.Resolve(name)
		} else { // a link goes itself, not what it leads to
			name = filepath.Join(p.Resolve(folder), base)
		}
		if contains(p.Workspace, name) {
			paths = append(paths, name)
		}
	}
	return paths
}

// globbed expands a located operand. Each step also stands for itself, since it may have been quoted.
func (p Place) globbed(w word) []string {
	if w.form != glob {
		return []string{w.text}
	}
	steps := strings.Split(filepath.ToSlash(w.text), "/")
	paths := []string{steps[0]}
	for _, step := range steps[1:] {
		for i, folder := range paths {
			if paths[i] += "/" + step; !strings.ContainsAny(step, "*?[") {
				continue
			}
			for _, match := range p.Glob(quoteGlob(folder) + "/" + strings.ReplaceAll(step, "[!", "[^")) {
				if name := filepath.Base(match); name[0] != '.' || step[0] == '.' {
					paths = append(paths, folder+"/"+name)
				}
			}
		}
	}
	return paths
}

func quoteGlob(name string) string {
	for _, special := range []string{"[", "*", "?"} {
		name = strings.ReplaceAll(name, special, "["+special+"]")
	}
	return name
}

// candidates lists the paths in the workspace that operands may turn out to name, going by their known parts.
// Without folders, it lists only files.
func (p Place) candidates(operands []string, folders bool) (paths []string) {
	const most = 64 // each is tried on every file
	if len(operands) > most {
		return []string{p.Workspace}
	}
	root := filepath.ToSlash(p.Workspace)
	var patterns []word
	for _, text := range operands {
		text = path.Clean(filepath.ToSlash(text))
		if below, inside := strings.CutPrefix(text, root+"/"); inside {
			text = quoteGlob(root) + "/" + below
		} else if start, _, _ := strings.Cut(text, unseen); !strings.HasPrefix(root, start) {
			continue
		}
		patterns = append(patterns, word{text: strings.ReplaceAll(text, unseen, "*")})
	}
	if patterns == nil {
		return nil
	}
	_ = p.Tree(p.Workspace, func(name string, entry fs.DirEntry, err error) error { // what cannot be listed is left out
		if err != nil {
			return nil
		}
		matched := (folders || !entry.IsDir()) && slices.ContainsFunc(patterns, func(pattern word) bool {
			matched, known := findMatches(pattern, filepath.ToSlash(name), false)
			return matched || !known
		})
		if matched {
			paths = append(paths, name)
		}
		if entry.IsDir() && (matched || among(entry.Name(), ".git node_modules")) {
			return fs.SkipDir
		}
		return nil
	})
	return paths
}

// Rebuilt reports whether an ignored file or folder, or a slash-separated path from there, is by its name
// something that tools make again.
func Rebuilt(name string) bool {
	const (
		folders = "node_modules bower_components vendor dist build _build out output bin obj target debug release deps pods deriveddata " +
			"coverage htmlcov tmp temp log logs cache gen generated venv _site test-results playwright-report zig-out __pycache__ " +
			".venv .tox .nox .eggs .gradle .build .next .nuxt .output .svelte-kit .astro .angular .turbo .vite .tmp .dart_tool " +
			".nyc_output .coverage .ds_store thumbs.db storybook-static .docusaurus .expo .hypothesis junit.xml"
		endings = ".o .a .so .dylib .dll .exe .obj .class .jar .wasm .pyc .pyo .test .out .prof .pprof .rej .log .tmp .map .pid .tsbuildinfo .egg-info"
	)
	name = strings.ToLower(name)
	return !strings.HasPrefix(path.Base(name), ".env") && slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return among(part, folders) || among(path.Ext(part), endings) || part[0] == '.' && strings.HasSuffix(part, "cache") ||
			strings.HasPrefix(part, "cmake-build-") || strings.HasPrefix(part, "coverage.")
	})
}
