package adapters

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
)

// fetchBase gets what a partial clone lacks of the files that Past reads, in one request to the clone's own
// remote. It reports whether it did. It is for a person's --base, not for the agent.
func (d *disk) fetchBase(ctx context.Context, ref string) bool {
	base, err := d.base(ctx, ref)
	settings, unread := d.git(ctx, "", "config", "--list", "--show-scope", "--name-only")
	if err != nil || unread != nil || namesProgram(string(settings)) || os.Getenv("GIT_NO_LAZY_FETCH") != "" {
		return false
	}
	// The list of protocols below would override a ban in the settings.
	if _, err := d.git(ctx, "", "config", "--get-regexp", `^protocol\.(.*\.)?allow$`, "^(never|user)$"); err == nil {
		return false
	}
	runner := d.runner()
	runner.Options = []string{"-c", "maintenance.auto=false"}
	runner.Env = append(runner.Env, "GIT_NO_LAZY_FETCH=0", "GIT_ALLOW_PROTOCOL="+cmp.Or(os.Getenv("GIT_ALLOW_PROTOCOL"), "https:http:ssh:git:file"))
	_, err = runner.Output(ctx, "diff", "--shortstat", "--no-renames", "--no-ext-diff", "--no-textconv", base, "HEAD", "--",
		"*.go", "*go.mod", anywhere+archcheck.PolicyFile, anywhere+archcheck.BaselineFile)
	return err == nil
}

// namesProgram reports whether the repository's own settings, which a command may have written, would have a
// fetch run something.
func namesProgram(settings string) bool {
	for line := range strings.Lines(settings) {
		scope, key, _ := strings.Cut(strings.TrimSpace(line), "\t")
		name := key[strings.LastIndexByte(key, '.')+1:]
		if (scope == "local" || scope == "worktree") &&
			slices.Contains([]string{"sshcommand", "askpass", "gitproxy", "alternaterefscommand", "helper", "uploadpack", "vcs"}, name) {
			return true
		}
	}
	return false
}
