package adapters

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// git runs outside the sandbox, in a repository that a command may have written. So hooks and monitors are
// off, and it is never asked to check files out or add them, which would run the repository's filters.
func git(ctx context.Context, dir string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull}, args...)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &stderr
	for _, variable := range os.Environ() {
		// Inside one of git's hooks, these name the user's own index and tree.
		if name, _, _ := strings.Cut(variable, "="); name != "GIT_DIR" && name != "GIT_INDEX_FILE" && name != "GIT_WORK_TREE" {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	cmd.Env = append(cmd.Env, "GIT_ALLOW_PROTOCOL=", "GIT_NO_LAZY_FETCH=1")
	out, err := cmd.Output()
	if err != nil {
		return out, fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return out, nil
}

func gitLine(ctx context.Context, dir string, args ...string) (string, error) {
	out, err := git(ctx, dir, args...)
	return strings.TrimRight(string(out), "\r\n"), err
}

// blobsOf gives the ids of the files in a commit.
func blobsOf(ctx context.Context, dir, commit string) (map[string]bool, error) {
	out, err := git(ctx, dir, "ls-tree", "-r", "-z", "--full-tree", commit)
	blobs := map[string]bool{}
	for entry := range strings.SplitSeq(string(out), "\x00") {
		if fields := strings.Fields(entry); len(fields) > 2 {
			blobs[fields[2]] = true
		}
	}
	return blobs, err
}
