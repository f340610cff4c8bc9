package adapters

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
	"github.com/lintel/lintel/tools/archcheck/domain"
)

// anywhere starts a pathspec for a name in any folder of the repository.
const anywhere = ":(top,glob)**/"

// loosened compares the rules with those whose place they have taken, for a check that runs in dir.
// Where several may have been, the most alike count.
func (d *disk) loosened(ctx context.Context, ref, dir string, rules archcheck.Rules) (fewest []protocol.Violation, err error) {
	policy, policyErr := domain.ParsePolicy(rules.Policy)
	baseline, baselineErr := domain.ParseBaseline(rules.Baseline)
	former, err := d.former(ctx, ref, dir)
	if err := errors.Join(policyErr, baselineErr, err); err != nil {
		return nil, err
	}
	for i, past := range former {
		if found := domain.LoosenedFrom(past, policy, baseline); i == 0 || len(found) < len(fewest) {
			fewest = found
		}
	}
	return fewest, nil
}

// former gives the rules that held in dir as of ref. Unless those stood at the root or under it, the policy
// may have moved here, so it also gives those that are gone from any other folder.
func (d *disk) former(ctx context.Context, ref, dir string) (former []archcheck.Overlay, err error) {
	base, baseErr := d.base(ctx, ref)
	prefix, err := d.git(ctx, "", "rev-parse", "--show-prefix")
	below, relErr := filepath.Rel(d.root, dir)
	if err := errors.Join(baseErr, err, relErr); err != nil {
		return nil, err
	}
	root := path.Join("/", strings.TrimSuffix(string(prefix), "\n"))
	for folder := path.Join(root, filepath.ToSlash(below)); ; folder = path.Dir(folder) {
		past, err := d.rulesAt(ctx, base, folder)
		if err != nil {
			return nil, err
		}
		if past[archcheck.PolicyFile] != nil {
			if former = append(former, past); len(folder) >= len(root) {
				return former, nil
			}
		}
		if former != nil || folder == "/" {
			break
		}
	}
	gone, err := d.git(ctx, "", "diff", "--name-only", "-z", "--no-relative", "--no-renames", "--diff-filter=D", base, "--", anywhere+archcheck.PolicyFile)
	if err != nil {
		return nil, err
	}
	for name := range strings.SplitSeq(string(gone), "\x00") {
		if name == "" || slices.Contains(strings.Split(name, "/"), "testdata") {
			continue
		}
		past, err := d.rulesAt(ctx, base, path.Dir("/"+name))
		if err != nil {
			return nil, err
		}
		if past[archcheck.PolicyFile] != nil {
			former = append(former, past)
		}
	}
	return former, nil
}

// rulesAt reads the two files of a folder, which starts with a slash for the repository's top. It follows links
// within the commit.
func (d *disk) rulesAt(ctx context.Context, commit, folder string) (archcheck.Overlay, error) {
	past := archcheck.Overlay{}
	for _, file := range []string{archcheck.PolicyFile, archcheck.BaselineFile} {
		past[file] = nil
		name := path.Join(folder, file)[1:]
		// cat-file answers alike for a file that was not there and for one that a partial clone lacks.
		if listed, err := d.git(ctx, "", "ls-tree", "--full-tree", commit, "--", ":(literal)"+name); err != nil {
			return nil, err
		} else if len(listed) == 0 {
			continue
		}
		out, err := d.git(ctx, commit+":"+name+"\n", "cat-file", "--batch=%(objectsize)", "--follow-symlinks")
		header, rest, _ := bytes.Cut(out, []byte("\n"))
		size, notSize := strconv.Atoi(string(header))
		switch {
		case err != nil:
			return nil, fmt.Errorf("read %s as of %s: %w", name, commit, err)
		case notSize == nil && size < len(rest):
			past[file] = rest[:size]
		case bytes.HasPrefix(header, []byte("symlink ")): // it leads out of the repository, so today's content is all there is
			if past[file], err = d.Read(file); err != nil {
				return nil, err
			}
		default:
			return nil, fmt.Errorf("read %s as of %s: git says %q", name, commit, header)
		}
	}
	return past, nil
}
