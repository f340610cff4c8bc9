package adapters

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	git "github.com/lintel/lintel/modules/git/contract"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
)

func (d *disk) Past(ctx context.Context, ref string, wanted func(name string) bool) (archcheck.Overlay, error) {
	base, err := d.base(ctx, ref)
	if err != nil {
		return nil, err
	}
	// Each record is ":mode mode blob blob status", then the name.
	diff, err := d.git(ctx, "", "diff", "--raw", "--no-abbrev", "-z", "--relative", "--no-renames", "--no-ext-diff", "--ignore-submodules=dirty", base, "--")
	if err != nil {
		return nil, err
	}
	untracked, err := d.git(ctx, "", "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	past := archcheck.Overlay{}
	for name := range strings.FieldsFuncSeq(string(untracked), func(r rune) bool { return r == 0 }) {
		past[name] = nil
	}
	var names []string
	var blobs strings.Builder
	for records := strings.Split(string(diff), "\x00"); len(records) > 2; records = records[2:] {
		name, fields := records[1], strings.Fields(records[0])
		if past[name] = nil; wanted(name) && strings.HasPrefix(fields[0], ":100") {
			names = append(names, name)
			blobs.WriteString(fields[2] + "\n")
		}
	}
	out, err := d.git(ctx, blobs.String(), "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return nil, fmt.Errorf("read the files as of %s (in a partial clone, `git diff %s` fetches them): %w", ref, base, err)
	}
	for _, name := range names {
		header, rest, _ := bytes.Cut(out, []byte("\n"))
		size, err := strconv.Atoi(string(header))
		if err != nil || size >= len(rest) {
			return nil, fmt.Errorf("read %s as of %s: git says %q", name, ref, header)
		}
		past[name], out = rest[:size], rest[size+1:]
	}
	return past, nil
}

// base is where HEAD left ref, so that what others have done on ref since is not laid to this work.
func (d *disk) base(ctx context.Context, ref string) (string, error) {
	if _, err := d.git(ctx, "", "rev-parse", "--git-dir"); err != nil {
		return "", protocol.Errorf(protocol.CodeInvalid, "changes can be found only in a git repository: %v", err)
	}
	commit, err := d.git(ctx, "", "rev-parse", "--verify", "--end-of-options", ref+"^{commit}")
	if err != nil && ref == "HEAD" { // before the first commit, everything is new
		empty, err := d.git(ctx, "", "hash-object", "-t", "tree", "--stdin")
		return string(bytes.TrimSpace(empty)), err
	}
	if err != nil {
		return "", protocol.Errorf(protocol.CodeInvalid, "%q names no commit here; check its spelling, and fetch it if the clone is shallow", ref)
	}
	// A shallow clone may not hold the fork; ref itself is the nearest thing then.
	if fork, err := d.git(ctx, "", "merge-base", string(bytes.TrimSpace(commit)), "HEAD"); err == nil {
		commit = fork
	}
	return string(bytes.TrimSpace(commit)), nil
}

func (d *disk) git(ctx context.Context, input string, args ...string) ([]byte, error) {
	runner := d.runner()
	runner.Input = strings.NewReader(input)
	return runner.Output(ctx, args...)
}

func (d *disk) runner() git.Runner {
	runner := git.Runner{Dir: d.root, Heed: git.All}
	// A hook is given GIT_DIR alone, which would make any folder that git starts in the top of the work tree.
	if top := git.Top(d.root); top != "" && os.Getenv("GIT_DIR") != "" && os.Getenv("GIT_WORK_TREE") == "" {
		runner.Env = []string{"GIT_WORK_TREE=" + top}
	}
	return runner
}
