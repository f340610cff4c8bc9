package adapters

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	disk "github.com/lintel/lintel/modules/disk/contract"
	git "github.com/lintel/lintel/modules/git/contract"
	"github.com/lintel/lintel/modules/workspace/domain"
)

// repository is a work tree, or a plain folder that stands for one.
type repository struct {
	fold bool
	// tracked is sorted. It waits for git, and only an ignored path needs it.
	tracked func() []string
}

// scope is what governs the entries of one folder.
type scope struct {
	*repository
	// folder leads from the top of the repository, and is empty or ends in a slash.
	folder string
	rules  *domain.Rules
	// ignored marks a folder that is entered only for the tracked files in it.
	ignored bool
}

func plainScope() scope {
	return scope{repository: &repository{tracked: func() []string { return nil }}}
}

// topScope reads a repository's own excludes. Without git, only .gitignore files count.
func (w *walker) topScope(ctx context.Context, top string) scope {
	s := scope{repository: &repository{tracked: sync.OnceValue(func() []string {
		return strings.Split(strings.TrimSuffix(ask(ctx, top, "ls-files", "-z"), "\x00"), "\x00")
	})}}
	if w.Only == nil { // a narrow walk seldom meets an ignored path
		go s.tracked()
	}
	own := filepath.Join(top, ".git")
	if linked := git.PathIn(own, "gitdir:"); linked != "" {
		own = cmp.Or(git.PathIn(filepath.Join(linked, "commondir"), ""), linked)
	}
	set := w.known.of(ctx, top, own)
	s.fold = set.fold
	s.rules = s.rules.With("", read(set.excludes), s.fold).With("", read(filepath.Join(own, "info", "exclude")), s.fold)
	return s
}

// outerScope is what the folders above root say about its entries.
func (w *walker) outerScope(ctx context.Context, root string) scope {
	dir := git.Top(root)
	if dir == "" {
		return plainScope()
	}
	s := w.topScope(ctx, dir)
	for name := range strings.FieldsFuncSeq(root[len(dir):], func(r rune) bool { return r == filepath.Separator }) {
		s = s.withIgnoreFile(dir)
		if s.rules.Ignore(s.folder+name, true) {
			s.rules = nil
		}
		s.folder += name + "/"
		dir = filepath.Join(dir, name)
	}
	return s
}

func (s scope) withIgnoreFile(dir string) scope {
	s.rules = s.rules.With(s.folder, read(filepath.Join(dir, ".gitignore")), s.fold)
	return s
}

// tracks also answers for a folder with a tracked file in it.
func (r *repository) tracks(path string) bool {
	tracked := r.tracked()
	if _, found := slices.BinarySearch(tracked, path); found {
		return true
	}
	at, _ := slices.BinarySearch(tracked, path+"/")
	return at < len(tracked) && strings.HasPrefix(tracked[at], path+"/")
}

// ask gives a query's output, or nothing.
func ask(ctx context.Context, dir string, args ...string) string {
	out, _ := git.Runner{Dir: dir}.Output(ctx, args...)
	return string(out)
}

// maxIgnoreFile is far above any list of patterns, each of which is tried on every path.
const maxIgnoreFile = 8 << 20

// read gives a regular file's text, or nothing: a pipe, a device or a huge file in its place must not hold up a walk.
func read(path string) string {
	text, _ := disk.ReadFile(path, maxIgnoreFile)
	return string(text)
}
