package adapters

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	prompt "github.com/lintel/lintel/modules/prompt/contract"
	"github.com/lintel/lintel/modules/prompt/domain"
)

// instructions follows the AGENTS.md files that a thread has reached.
type instructions struct {
	// personal are the user's own folders, the more specific first.
	personal []string
	// told are the folders whose instructions have been given, and focus those below which the work last was.
	told, focus []string
}

// sections takes the lineage of the working folder.
func (in *instructions) sections(s prompt.Situation, project []string) []prompt.Section {
	root := project[len(project)-1]
	for _, topic := range s.Told {
		if dir, ok := strings.CutPrefix(topic, domain.InstructionsTopic); ok && !slices.Contains(in.told, dir) {
			in.told = append(in.told, dir)
		}
	}
	if reached := slices.DeleteFunc(subfolders(s.Paths, project), func(dir string) bool { return absent(in.read(dir, root)) }); len(reached) > 0 {
		in.focus = reached
	}
	// The claim to the budget: where the work is, from the deepest folder up, and only then where it was before.
	near := slices.Concat(in.focus, project)
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(depth(b), depth(a)) })
	var files []domain.Instructions
	seen := map[string]bool{}
	for _, dir := range slices.Concat(near, in.personal, in.told) {
		if seen[dir] {
			continue
		}
		seen[dir] = true
		file, told := in.read(dir, root), slices.Contains(in.told, dir)
		if absent(file) && !told {
			continue
		}
		if files = append(files, file); !told {
			in.told = append(in.told, dir)
		}
	}
	sections := domain.Instruct(files, s.ContextWindow)
	slices.Reverse(sections) // the nearest has the last word
	return sections
}

func (in *instructions) read(dir, root string) domain.Instructions {
	file, fence := domain.Instructions{Dir: dir, Personal: slices.Contains(in.personal, dir)}, root
	if file.Personal {
		fence = ""
	} else if !within(root, dir) {
		return file
	}
	for _, name := range []string{"AGENTS.override.md", "AGENTS.md", "CLAUDE.md"} {
		file.Path = filepath.Join(dir, name)
		if file.Text, file.Err = readText(file.Path, fence); !absent(file) {
			break
		}
	}
	return file
}

func absent(file domain.Instructions) bool { return file.Text == "" && file.Err == nil }

func depth(dir string) int { return strings.Count(dir, string(filepath.Separator)) }

// subfolders lists the folders between the paths and the project's own. A dependency's have no say.
func subfolders(paths, project []string) []string {
	var dirs []string
	seen := map[string]bool{}
	for _, path := range paths {
		if !within(project[len(project)-1], path) {
			continue
		}
		start := len(dirs)
		for dir := filepath.Clean(path); !slices.Contains(project, dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if !seen[dir] {
				dirs, seen[dir] = append(dirs, dir), true
			}
			if name := filepath.Base(dir); name == "node_modules" || name == "vendor" || name == "site-packages" {
				dirs = dirs[:start]
			}
		}
	}
	return dirs
}
