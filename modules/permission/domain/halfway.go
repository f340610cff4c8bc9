package domain

import "slices"

// StopsHalfway says which part of the script would change a branch and then fail to write git's config, which
// the sandbox keeps read-only. It is silent once the script may have gone to another repository.
func (s Script) StopsHalfway() string {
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
		}
	}
	return ""
}

func tracks(w word) bool { return among(w.text, "-t --track --track=direct --track=inherit") }
