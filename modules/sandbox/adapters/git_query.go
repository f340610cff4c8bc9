package adapters

import (
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	git "github.com/lintel/lintel/modules/git/contract"
	"github.com/lintel/lintel/modules/sandbox/domain"
)

// askGit gives a query's fields. A failure is an empty answer.
func askGit(dir string, args ...string) []string {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	out, _ := git.Runner{Dir: dir, Options: []string{"-c", "safe.directory=*", "--literal-pathspecs"}}.Output(ctx, args...)
	return strings.Split(string(out), "\x00")
}

// gitFolder is where a .git leads.
func gitFolder(entry string) string {
	return cmp.Or(git.PathIn(entry, "gitdir:"), entry)
}

// gitIndex is what a working tree's index says about some paths.
type gitIndex struct {
	stamp stamp
	asked []string
	blobs map[string]string // of those that are tracked
}

func (known gitIndex) refreshed(tree string, paths []string) gitIndex {
	now := stampOf(filepath.Join(gitFolder(filepath.Join(tree, ".git")), "index"))
	if now == (stamp{}) {
		return gitIndex{}
	}
	if now == known.stamp && slices.Equal(paths, known.asked) { // git replaces its index, so no change can hide in a tick
		return known
	}
	index := gitIndex{now, paths, map[string]string{}}
	inside := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !domain.Within(tree, path) })
	for some := range slices.Chunk(inside, 200) {
		for _, entry := range askGit(tree, append([]string{"ls-files", "--stage", "-z", "--"}, some...)...) {
			if facts, name, ok := strings.Cut(entry, "\t"); ok && len(strings.Fields(facts)) == 3 {
				index.blobs[filepath.Join(tree, name)] = strings.Fields(facts)[1]
			}
		}
	}
	return index
}

func isBlob(id, content string) bool {
	object := fmt.Appendf(nil, "blob %d\x00%s", len(content), content)
	return id == fmt.Sprintf("%x", sha1.Sum(object)) || id == fmt.Sprintf("%x", sha256.Sum256(object))
}

// gitSettings are the user's settings that name files.
type gitSettings struct {
	excludes string
	// controls are hook folders and included settings, which make git run code.
	controls []string
}

func readGitSettings(l *layout) gitSettings {
	settings := gitSettings{excludes: filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(l.user, ".config")), "git", "ignore")}
	tree := cmp.Or(git.Top(l.workspace), l.workspace)
	for _, entry := range askGit(tree, "config", "-z", "--type=path", "--get-regexp", `^(core\.(excludesfile|hookspath)|include(if\..*)?\.path)$`) {
		switch key, path, _ := strings.Cut(entry, "\n"); {
		case path == "" || path == os.DevNull:
		case key == "core.excludesfile":
			settings.excludes = anchored(tree, path)
		case key == "core.hookspath":
			hooks := anchored(tree, path)
			if filepath.Base(hooks) == "_" { // Husky's stubs there run the scripts one folder up
				settings.controls = append(settings.controls, filepath.Dir(hooks))
			}
			settings.controls = append(settings.controls, hooks)
		default:
			settings.controls = append(settings.controls, anchored(l.repository, path))
		}
	}
	return settings
}

func anchored(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}
