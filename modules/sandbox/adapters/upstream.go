package adapters

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	disk "github.com/lintel/lintel/modules/disk/contract"
	git "github.com/lintel/lintel/modules/git/contract"
)

// watchUpstream gives a function that says if a command has left the workspace on a branch that a remote has too,
// without an upstream. Git sets one unasked on a checkout, and reports success though its config is read-only.
// Its complaint may be filtered out, far up or in another language, so this looks at the repository.
func watchUpstream(l *layout) func() []string {
	if l.repository == "" {
		return func() []string { return nil }
	}
	head := filepath.Join(gitFolder(filepath.Join(git.Top(l.workspace), ".git")), "HEAD")
	was, remotes := untracked(l.repository, head)
	pushed := looseOn(l.repository, remotes, was)
	return func() []string {
		branch, remotes := untracked(l.repository, head)
		remote := looseOn(l.repository, remotes, branch)
		if remote == "" && branch != was {
			remote = packedOn(l.repository, remotes, branch)
		}
		if remote == "" || branch == was && pushed != "" {
			return nil
		}
		return []string{fmt.Sprintf("The branch %[2]s has no upstream, and commands cannot save one in git's config. Name the remote, as in "+
			"`git pull %[1]s %[2]s`, or run `git branch -u %[1]s/%[2]s` outside the sandbox.", remote, branch)}
	}
}

// untracked gives the current branch and the repository's remotes, unless that branch has settings.
func untracked(repository, head string) (branch string, remotes []string) {
	text, _ := readSmall(head)
	branch, onBranch := strings.CutPrefix(strings.TrimSpace(text), "ref: refs/heads/")
	config, _ := readSmall(filepath.Join(repository, "config"))
	if !onBranch || strings.Contains(config, "[branch "+strconv.Quote(branch)+"]") {
		return "", nil
	}
	for _, section := range strings.Split(config, `[remote "`)[1:] {
		name, _, _ := strings.Cut(section, `"`)
		remotes = append(remotes, name)
	}
	return branch, remotes
}

func looseOn(repository string, remotes []string, branch string) string {
	for _, remote := range remotes {
		if info, err := os.Lstat(filepath.Join(repository, "refs", "remotes", remote, branch)); err == nil && !info.IsDir() {
			return remote
		}
	}
	return ""
}

func packedOn(repository string, remotes []string, branch string) string {
	if remotes == nil {
		return ""
	}
	refs, _ := disk.ReadFile(filepath.Join(repository, "packed-refs"), 64<<20)
	for _, remote := range remotes {
		if strings.Contains(string(refs), " refs/remotes/"+remote+"/"+branch+"\n") {
			return remote
		}
	}
	return ""
}
