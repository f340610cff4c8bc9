package adapters

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"github.com/lintel/lintel/contracts/protocol"
	git "github.com/lintel/lintel/modules/git/contract"
	workspace "github.com/lintel/lintel/modules/workspace/contract"
)

// state is a file's content, by the id that git gives it, and its mode. The zero state is no file.
type state struct {
	Blob string
	Mode fs.FileMode
}

// measure hashes content as the record's repository does, and copies it to sink.
func (r *record) measure(content io.Reader, size int64, mode fs.FileMode, sink io.Writer) (state, error) {
	sum := sha1.New()
	if len(r.Commit) == 2*sha256.Size {
		sum = sha256.New()
	}
	fmt.Fprintf(sum, "blob %d\x00", size)
	_, err := io.CopyN(io.MultiWriter(sum, sink), content, size)
	return state{hex.EncodeToString(sum.Sum(nil)), plain(mode)}, err
}

func plain(mode fs.FileMode) fs.FileMode {
	if mode&fs.ModeSymlink != 0 {
		return fs.ModeSymlink | fs.ModePerm
	}
	return mode.Perm()
}

// look gives the state of a file or a link below root, and copies its content to sink. All else is no file,
// and so is what only a link out of root leads to.
func (r *record) look(root *os.Root, name string, sink io.Writer) (state, error) {
	info, err := root.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return state{}, err
	case err != nil:
		return state{}, nil
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := root.Readlink(name)
		if err != nil {
			return state{}, err
		}
		return r.measure(strings.NewReader(target), int64(len(target)), info.Mode(), sink)
	case !info.Mode().IsRegular():
		return state{}, nil
	}
	file, err := root.Open(name)
	if err != nil {
		return state{}, err
	}
	defer file.Close()
	return r.measure(file, info.Size(), info.Mode(), sink)
}

// create links a new worktree and fills it with the present files. It returns a record even with an error.
func (s store) create(ctx context.Context, id, origin string) (r *record, err error) {
	r = &record{ID: id, Origin: origin, Files: map[string]state{}}
	if r.Root, err = (git.Runner{Dir: origin}).Line(ctx, "rev-parse", "--show-toplevel"); err != nil {
		return r, protocol.Errorf(protocol.CodeInvalid, "it needs a git repository (%v)", err)
	}
	if r.Root, err = filepath.EvalSymlinks(r.Root); err != nil {
		return r, err
	}
	if rest, err := filepath.Rel(r.Root, origin); err != nil || !filepath.IsLocal(rest) {
		return r, protocol.Errorf(protocol.CodeInvalid, "the repository's files are elsewhere, in %s", r.Root)
	}
	if r.Commit, err = (git.Runner{Dir: origin}).Line(ctx, "rev-parse", "--verify", "-q", "HEAD"); err != nil {
		return r, protocol.Errorf(protocol.CodeInvalid, "the repository has no commit yet")
	}
	if err := s.link(ctx, r); err != nil {
		return r, err
	}
	if err := errors.Join(s.fill(ctx, r), os.MkdirAll(s.dir(r), 0o777)); err != nil {
		return r, err
	}
	return r, s.save(r)
}

// link takes turns with other processes, since git trips over a worktree that is half added.
func (s store) link(ctx context.Context, r *record) (err error) {
	lock := flock.New(s.kept("", "lock"))
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return err
	}
	defer lock.Close()
	if err := os.RemoveAll(s.tree(r.ID)); err != nil { // a killed copy, in which nobody has worked
		return err
	}
	// Commands in the sandbox cannot see the worktree, so without the lock their git would prune it.
	if _, err := (git.Runner{Dir: r.Root}).Output(ctx, "worktree", "add", "--force", "--force", "--lock", "--detach", "--no-checkout", s.tree(r.ID), r.Commit); err != nil {
		return err
	}
	if r.Admin, err = (git.Runner{Dir: s.tree(r.ID)}).Line(ctx, "rev-parse", "--absolute-git-dir"); err != nil {
		return err
	}
	if r.Admin = filepath.Clean(r.Admin); filepath.Base(filepath.Dir(r.Admin)) != "worktrees" {
		r.Admin = "" // it is deleted with the worktree, so there must be no doubt
	}
	_, err = git.Runner{Dir: s.tree(r.ID)}.Output(ctx, "read-tree", r.Commit)
	return err
}

func (s store) fill(ctx context.Context, r *record) error {
	committed, err := blobsOf(ctx, r.Root, r.Commit)
	if err != nil {
		return err
	}
	var mu sync.Mutex
	visit := func(entry workspace.Entry) error {
		from, to := filepath.Join(r.Root, entry.Path), filepath.Join(s.tree(r.ID), entry.Path)
		if from == s.home {
			return fs.SkipDir
		}
		if entry.IsDir() {
			return os.Mkdir(to, 0o777)
		}
		copied, err := r.copy(from, to)
		if errors.Is(err, fs.ErrNotExist) || err == nil && copied.Blob == "" {
			return nil
		}
		mu.Lock()
		known := committed[copied.Blob]
		r.Files[entry.Path], committed[copied.Blob] = copied, true
		mu.Unlock()
		if err != nil || known {
			return err
		}
		if copied.Mode&fs.ModeSymlink != 0 {
			return nil // links are never merged line by line
		}
		_, err = r.copy(to, s.kept(r.ID, copied.Blob))
		return err
	}
	// The user's instructions hold in the copy, also those that are kept out of git.
	var private []workspace.Entry
	err = s.walk(ctx, r.Root, workspace.Options{Skipped: func(entry workspace.Entry) {
		if !entry.IsDir() && slices.Contains([]string{"AGENTS.override.md", "AGENTS.md", "CLAUDE.md"}, entry.Name()) {
			mu.Lock()
			defer mu.Unlock()
			private = append(private, entry)
		}
	}}, visit)
	for _, entry := range private {
		err = errors.Join(err, visit(entry))
	}
	return err
}

func (r *record) copy(from, to string) (state, error) {
	info, err := os.Lstat(from)
	if err != nil {
		return state{}, err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(from)
		if err == nil {
			err = os.Symlink(target, to)
		}
		copied, _ := r.measure(strings.NewReader(target), int64(len(target)), info.Mode(), io.Discard) // it reads from memory
		return copied, err
	}
	if !info.Mode().IsRegular() {
		return state{}, nil
	}
	source, err := os.Open(from)
	if err != nil {
		return state{}, err
	}
	defer source.Close()
	sink, err := os.Create(to)
	if err != nil {
		return state{}, err
	}
	copied, err := r.measure(source, info.Size(), info.Mode(), sink)
	return copied, errors.Join(err, sink.Chmod(info.Mode().Perm()), sink.Close())
}

// changes lists the files that differ from the record, and says whether there are others that git ignores.
func (s store) changes(ctx context.Context, r *record) (changed []string, ignored bool, err error) {
	root, err := os.OpenRoot(s.tree(r.ID))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	if err != nil {
		return nil, false, err
	}
	defer root.Close()
	if !s.whole(r.ID) {
		return nil, false, fmt.Errorf("the worktree %s has lost its .git file", s.tree(r.ID))
	}
	var mu sync.Mutex
	seen := make(map[string]bool, len(r.Files))
	compare := func(name string) error {
		now, err := r.look(root, name, io.Discard)
		mu.Lock()
		defer mu.Unlock()
		if seen[name] = true; now != r.Files[name] {
			changed = append(changed, name)
		}
		return err
	}
	skipped := func(entry workspace.Entry) {
		mu.Lock()
		defer mu.Unlock()
		ignored = ignored || r.Files[entry.Path] == state{}
	}
	err = s.walk(ctx, s.tree(r.ID), workspace.Options{Skipped: skipped}, func(entry workspace.Entry) error {
		if entry.IsDir() {
			return nil
		}
		return compare(entry.Path)
	})
	// A file that the walk did not show is gone, or has only come to be ignored.
	for name := range r.Files {
		if err == nil && !seen[name] {
			err = compare(name)
		}
	}
	slices.Sort(changed)
	return changed, ignored, err
}

// blobsOf gives the ids of the files in a commit.
func blobsOf(ctx context.Context, dir, commit string) (map[string]bool, error) {
	out, err := git.Runner{Dir: dir}.Output(ctx, "ls-tree", "-r", "-z", "--full-tree", commit)
	blobs := map[string]bool{}
	for entry := range strings.SplitSeq(string(out), "\x00") {
		if fields := strings.Fields(entry); len(fields) > 2 {
			blobs[fields[2]] = true
		}
	}
	return blobs, err
}
