package domain

import (
	"path/filepath"
	"slices"
)

// StopsHalfway says which part of the script would change a branch and then fail to write git's config or the
// working tree above the workspace, which the sandbox keeps read-only. It is silent once the script may have
// gone to another repository.
func (s Script) StopsHalfway(at Place) string {
	for _, c := range s.all() {
		verb := ""
		if c.program() == "git" && len(c.words) > 1 {
			verb = c.words[1].text
		}
		switch {
		case among(c.program(), "cd pushd"), among(verb, "init clone"), verb != "" && len(c.inner) > 0:
			return ""
		case verb == "branch" && !c.has("--sort --format") && c.flagged("mMcC", "--move", "--copy"): // those two take values such as -committerdate
			return c.String() + " would stop halfway, since git's config is read-only in the sandbox. Use git switch -c, or require_escalated"
		case among(verb, "branch checkout switch") && slices.ContainsFunc(c.words, tracks):
			return c.String() + " would set no upstream, since git's config is read-only in the sandbox. Use git switch --no-track -c, or require_escalated"
		case c.rewritesTree(verb, at) && at.belowTop():
			return c.String() + " could stop halfway, since the repository is read-only outside the working folder. Use git restore for files in it, or require_escalated"
		}
	}
	return ""
}

func tracks(w word) bool { return among(w.text, "-t --track --track=direct --track=inherit") }

// rewritesTree reports whether a git command may write anywhere in the working tree.
func (c command) rewritesTree(verb string, at Place) bool {
	if !among(verb, "checkout switch") {
		return among(verb, "merge pull rebase cherry-pick revert") || verb == "reset" && c.has("--hard --merge --keep")
	}
	operands, _ := c.operands("-b -B -c -C --create --orphan")
	// With no operand but the verb, the commit stays. A last operand that is a file limits it to files.
	return c.has("-") || len(operands) > 1 && !c.has("--") &&
		(verb == "switch" || len(at.Glob(at.join(quoteGlob(at.Workspace), operands[len(operands)-1].text))) == 0)
}

// belowTop reports whether the workspace is only a part of a working tree.
func (p Place) belowTop() bool {
	for dir := p.Workspace; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if len(p.Glob(quoteGlob(dir)+"/.git")) > 0 {
			return dir != p.Workspace && !under(slices.Concat(p.Added, p.Unkept), dir)
		}
	}
	return false
}
