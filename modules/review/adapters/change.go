package adapters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/review/domain"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

// locate finds the two ends of a target's change.
func (r repository) locate(ctx context.Context, target protocol.ReviewTarget) (c domain.Change, err error) {
	c.Root = r.dir
	switch target.Type {
	case protocol.ReviewUncommitted, protocol.ReviewCustom:
		c.Subject, c.Base = "the uncommitted changes", r.commit(ctx, "HEAD")
	case protocol.ReviewBranch:
		base := r.commit(ctx, target.Branch)
		if base = cmp.Or(base, r.commit(ctx, "refs/remotes/origin/"+target.Branch)); base == "" {
			return c, fmt.Errorf("there is no branch %q", target.Branch)
		}
		if c.Base, err = r.line(ctx, "merge-base", "HEAD", base); err != nil {
			return c, fmt.Errorf("HEAD and %s have no commit in common; in a shallow clone, fetch more", target.Branch)
		}
		c.Subject = "the changes since " + target.Branch
	case protocol.ReviewCommit:
		if c.Commit = r.commit(ctx, target.Sha); c.Commit == "" {
			return c, fmt.Errorf("there is no commit %q", target.Sha)
		}
		c.Subject, c.Base = strings.TrimSpace("commit "+c.Commit[:12]+" "+target.Title), r.commit(ctx, c.Commit+"^")
		if c.Base == "" {
			if raw, err := r.text(ctx, "cat-file", "commit", c.Commit); err != nil || strings.Contains(strings.SplitN(raw, "\n\n", 2)[0], "\nparent ") {
				return c, errors.Join(err, errors.New("this shallow clone lacks the commit's parent; fetch more"))
			}
		}
	default:
		return c, fmt.Errorf("the type must be uncommittedChanges, baseBranch, commit or custom, not %q", target.Type)
	}
	return c, nil
}

// change reads a target's files and at most limit bytes of its diff.
func (r repository) change(ctx context.Context, target protocol.ReviewTarget, limit int) (domain.Change, error) {
	c, err := r.locate(ctx, target)
	if err != nil {
		return c, err
	}
	base := c.Base
	if base == "" { // the empty tree
		if base, err = r.line(ctx, "hash-object", "-t", "tree", "--stdin"); err != nil {
			return c, err
		}
	}
	diff := func(options ...string) []string {
		args := slices.Concat([]string{"diff", "--no-color", "--no-ext-diff", "--no-textconv"}, options, []string{base, c.Commit, "--", "."})
		return slices.DeleteFunc(args, func(arg string) bool { return arg == "" })
	}
	tracked, err := r.names(ctx, diff("--name-only", "--no-renames", "-z")...)
	var untracked, staged []string
	if err == nil && c.Commit == "" {
		untracked, err = r.names(ctx, "ls-files", "--others", "--exclude-standard", "-z")
	}
	// What is staged goes into the next commit, though the file on the disk is as it was.
	if err == nil && c.Commit == "" {
		staged, err = r.names(ctx, diff("--cached", "--name-only", "--no-renames", "-z")...)
		differs := map[string]bool{}
		for _, name := range tracked {
			differs[name] = true
		}
		staged = slices.DeleteFunc(staged, func(name string) bool { return differs[name] })
	}
	if err != nil {
		return c, err
	}
	args, out := diff("--find-renames", "--unified=8"), &head{limit: limit}
	for _, name := range slices.Concat(tracked, staged, untracked) {
		if r.box.Reach(filepath.Join(r.dir, name)) == sandbox.Hidden {
			c.Secret, args = append(c.Secret, name), append(args, ":(exclude,literal)"+name)
		} else {
			c.Files = append(c.Files, name)
		}
	}
	if err := r.run(ctx, out, args...); err != nil {
		return c, err
	}
	for _, name := range staged {
		if !out.cut && !slices.Contains(c.Secret, name) {
			fmt.Fprintln(out, "diff (staged, but no longer on the disk)", name)
			if err := r.run(ctx, out, "diff", "--cached", "--no-color", "--no-ext-diff", "--no-textconv", "--unified=8", base, "--", ":(literal)"+name); err != nil {
				return c, err
			}
		}
	}
	for _, name := range untracked {
		if out.cut {
			break
		}
		if text, ok := r.onDisk(name); ok {
			fmt.Fprintf(out, "diff (new file) %s\n@@ -0,0 +1,%d @@\n", name, strings.Count(strings.TrimSuffix(text, "\n"), "\n")+1)
			for line := range strings.Lines(text) {
				fmt.Fprintf(out, "+%s\n", strings.TrimSuffix(line, "\n"))
			}
		}
	}
	c.Diff, c.Cut, c.Staged = out.text.String(), out.cut, staged
	if c.Cut { // half a secret would not be recognised
		c.Diff = c.Diff[:strings.LastIndexByte(c.Diff, '\n')+1]
	}
	return c, nil
}

// onDisk gives the text of a file in the working tree that the agent may read.
func (r repository) onDisk(name string) (string, bool) {
	path, err := filepath.EvalSymlinks(filepath.Join(r.dir, name))
	if err != nil {
		return "", false
	}
	if rest, err := filepath.Rel(r.dir, path); err != nil || !filepath.IsLocal(rest) || r.box.Reach(path) == sandbox.Hidden {
		return "", false
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	file, err := os.Open(path)
	if err != nil {
		return "", false
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxOutput))
	return string(data), err == nil && !slices.Contains(data, 0)
}

// after gives the text of a file as a change left it.
func (r repository) after(ctx context.Context, c domain.Change, name string) (string, bool) {
	if c.Commit == "" && !slices.Contains(c.Staged, name) {
		return r.onDisk(name)
	}
	text, err := r.text(ctx, "cat-file", "blob", cmp.Or(c.Commit, ":0")+":"+name)
	return text, err == nil
}

// place checks a finding against the files as the change left them. Its path may be absolute, or run from
// the root or the working folder, or be copied from the diff.
func (r repository) place(ctx context.Context, c domain.Change, cwd string, finding protocol.Finding) protocol.Finding {
	for _, path := range []string{filepath.Join(r.dir, finding.File), finding.File, filepath.Join(cwd, finding.File), filepath.Join(r.dir, strings.TrimPrefix(finding.File, "b/"))} {
		name, err := filepath.Rel(r.dir, path)
		if name = filepath.ToSlash(name); err != nil || !filepath.IsLocal(name) || r.box.Reach(filepath.Clean(path)) == sandbox.Hidden {
			continue
		}
		if text, found := r.after(ctx, c, name); found {
			finding.File = name
			return domain.Place(finding, text)
		}
	}
	return domain.Place(finding, "")
}

// checkOut puts a commit's files into an empty folder. The new repository borrows the objects of this one
// and none of its settings, so git can write there without the sandbox.
func (r repository) checkOut(ctx context.Context, commit, dir string) error {
	found, err := r.line(ctx, "rev-parse", "--show-object-format", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return err
	}
	format, common, _ := strings.Cut(found, "\n")
	fresh := repository{r.box, dir, protocol.SandboxFullAccess}
	if _, err := fresh.text(ctx, "--git-dir=.git", "--work-tree=.", "init", "-q", "--object-format="+format); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, ".git", "objects", "info", "alternates"), []byte(common+"/objects\n"), 0o600); err != nil {
		return err
	}
	if shallow, err := os.ReadFile(filepath.Join(common, "shallow")); err == nil {
		if err := os.WriteFile(filepath.Join(dir, ".git", "shallow"), shallow, 0o600); err != nil {
			return err
		}
	}
	_, err = fresh.text(ctx, "--git-dir=.git", "--work-tree=.", "checkout", "-q", "--detach", commit)
	return err
}
