package adapters

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	git "github.com/lintel/lintel/modules/git/contract"
	patch "github.com/lintel/lintel/modules/patch/contract"
)

// version is one side's file. Its File is nil where there is none.
type version struct {
	state
	*patch.File
}

func (r *record) version(root *os.Root, name string) (version, error) {
	if info, err := root.Lstat(name); err == nil && info.Size() > patch.MaxFileSize {
		return version{}, patch.Refuse("%s is larger than %d MiB, so it cannot be merged; copy it by hand", name, patch.MaxFileSize>>20)
	}
	var data bytes.Buffer
	found, err := r.look(root, name, &data)
	if err != nil || found.Blob == "" {
		return version{}, err
	}
	return version{found, &patch.File{Data: data.Bytes(), Mode: found.Mode}}, nil
}

// merger plans one merge.
type merger struct {
	store
	*record
	ours, theirs *os.Root
	site         patch.Site
	markers      bool

	plan              patch.Plan
	taken             map[string]version
	conflicts, marked []string
}

func (s store) Merge(ctx context.Context, id string, site patch.Site, markers bool) (patch.Plan, func() error, error) {
	r, err := s.load(id)
	if err != nil {
		return patch.Plan{}, nil, err
	}
	if r.Origin != site.Dir {
		return patch.Plan{}, nil, patch.Refuse("that worktree is a copy of %s, so it can be merged only there", r.Origin)
	}
	changed, _, err := s.changes(ctx, r)
	if err != nil {
		return patch.Plan{}, nil, err
	}
	m := &merger{store: s, record: r, site: site, markers: markers, plan: patch.Plan{Dir: site.Dir}, taken: map[string]version{}}
	if m.ours, err = os.OpenRoot(r.Root); err != nil {
		return patch.Plan{}, nil, err
	}
	defer m.ours.Close()
	if m.theirs, err = os.OpenRoot(s.tree(r.ID)); err != nil {
		return patch.Plan{}, nil, err
	}
	defer m.theirs.Close()
	for _, name := range changed {
		if err := m.add(ctx, name); err != nil {
			return patch.Plan{}, nil, err
		}
	}
	if len(m.conflicts) > 0 {
		return patch.Plan{}, nil, patch.Refuse("nothing was merged, since both sides changed these files:\n%s\nThe worktree %s is as it was. "+
			"Where lines conflict, merge with conflict markers and then resolve them; otherwise first make the file here what it was, or what the worktree has.",
			strings.Join(m.conflicts, "\n"), s.dir(r))
	}
	m.plan.Summary = func() string { return m.summary(changed) }
	return m.plan, m.merged, nil
}

func (m *merger) summary(changed []string) string {
	if len(m.plan.Changes) == 0 {
		return "There was nothing to merge."
	}
	text := "Merged: " + strings.Join(changed, ", ")
	if len(m.marked) > 0 {
		text += "\nResolve the conflict markers in: " + strings.Join(m.marked, ", ")
	}
	return text
}

func (m *merger) add(ctx context.Context, name string) error {
	path := filepath.Join(m.Root, name)
	if m.site.Guard != nil {
		if err := m.site.Guard(path); err != nil {
			return err
		}
	}
	theirs, err := m.version(m.theirs, name)
	if err != nil {
		return err
	}
	m.taken[name] = theirs
	if blocker := m.blocker(name); blocker != "" {
		if theirs.File != nil {
			m.conflicts = append(m.conflicts, name+": "+blocker)
		}
		return nil
	}
	ours, err := m.version(m.ours, name)
	if err != nil {
		return err
	}
	base, after := m.Files[name], theirs.File
	switch {
	case ours.state == theirs.state:
		return nil
	case ours.state == base:
	case ours.File == nil || theirs.File == nil:
		m.conflicts = append(m.conflicts, name+": one side deleted it")
		return nil
	default:
		if after, err = m.combine(ctx, name, base, ours, theirs); after == nil {
			return err
		}
	}
	m.plan.Changes = append(m.plan.Changes, patch.Change{Path: path, Before: ours.File, After: after})
	return nil
}

// blocker says why a path here cannot take a file. A link on the way would lead the change past the gates.
func (m *merger) blocker(name string) string {
	if info, err := m.ours.Lstat(name); err == nil && info.IsDir() {
		return "it is a folder here"
	}
	for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
		if info, err := m.ours.Lstat(dir); err == nil && !info.IsDir() {
			return filepath.ToSlash(dir) + " is no folder here"
		}
	}
	return ""
}

// combine merges a file that both sides changed. It gives nil for a conflict, which it notes.
func (m *merger) combine(ctx context.Context, name string, base state, ours, theirs version) (*patch.File, error) {
	after := &patch.File{Data: ours.Data, Mode: ours.File.Mode}
	if theirs.File.Mode != base.Mode {
		after.Mode = theirs.File.Mode
	}
	linked := ours.IsLink() || theirs.IsLink() || base.Mode&fs.ModeSymlink != 0
	switch {
	case !linked && (theirs.Blob == base.Blob || theirs.Blob == ours.Blob):
		return after, nil
	case !linked && ours.Blob == base.Blob:
		after.Data = theirs.Data
		return after, nil
	case linked || bytes.IndexByte(ours.Data, 0) >= 0 || bytes.IndexByte(theirs.Data, 0) >= 0:
		m.conflicts = append(m.conflicts, name+": it is not text")
		return nil, nil
	}
	original, err := m.content(ctx, base)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(m.kept(m.ID, ""), "merge-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	for side, data := range map[string][]byte{"here": ours.Data, "base": original, "worktree": theirs.Data} {
		if err := os.WriteFile(filepath.Join(dir, side), data, 0o600); err != nil {
			return nil, err
		}
	}
	after.Data, err = git.Runner{Dir: dir}.Output(ctx, "merge-file", "-p", "here", "base", "worktree")
	// Its exit code counts the conflicts, up to 127.
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() < 1 || exit.ExitCode() > 127 {
		if err != nil {
			return nil, fmt.Errorf("merge %s: %w", name, err)
		}
		return after, nil
	}
	if m.markers {
		m.marked = append(m.marked, name)
		return after, nil
	}
	before, _, _ := bytes.Cut(after.Data, []byte("<<<<<<< here"))
	m.conflicts = append(m.conflicts, fmt.Sprintf("%s:%d: the lines conflict", name, bytes.Count(before, []byte("\n"))+1))
	return nil, nil
}

func (m *merger) content(ctx context.Context, base state) ([]byte, error) {
	if base.Blob == "" {
		return nil, nil
	}
	if data, err := os.ReadFile(m.kept(m.ID, base.Blob)); !errors.Is(err, fs.ErrNotExist) {
		return data, err
	}
	return git.Runner{Dir: m.Root}.Output(ctx, "cat-file", "blob", base.Blob)
}

// merged makes what was taken the base of the next merge.
func (m *merger) merged() error {
	for name, taken := range m.taken {
		if m.Files[name] = taken.state; taken.File != nil {
			if err := os.WriteFile(m.kept(m.ID, taken.Blob), taken.Data, 0o600); err != nil {
				return err
			}
		}
	}
	maps.DeleteFunc(m.Files, func(_ string, s state) bool { return s == state{} })
	if err := m.save(m.record); err != nil {
		return err
	}
	return m.tidy(m.ID)
}
