package app

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"unicode"

	patch "github.com/lintel/lintel/modules/patch/contract"
	"github.com/lintel/lintel/modules/patch/domain"
)

// Planner is the half of a patch.Engine that writes nothing.
type Planner struct{ Disk Disk }

// Plan implements patch.Engine.
func (p Planner) Plan(site patch.Site, source string) (patch.Plan, error) {
	sections, err := domain.Parse(source)
	if err != nil {
		return patch.Plan{}, err
	}
	d, err := newDraft(p.Disk, site)
	if err != nil {
		return patch.Plan{}, err
	}
	for _, s := range sections {
		switch s.Verb {
		case domain.Add:
			err = d.add(s.Path, s.Content)
		case domain.Delete:
			err = d.remove(s.Path)
		case domain.Update:
			err = d.update(s)
		}
		if err != nil {
			return patch.Plan{}, about(s.Path, err)
		}
	}
	return d.plan(sections), nil
}

// PlanEdit implements patch.Engine.
func (p Planner) PlanEdit(site patch.Site, edit patch.Edit) (patch.Plan, error) {
	d, err := newDraft(p.Disk, site)
	if err != nil {
		return patch.Plan{}, err
	}
	done := domain.Section{Verb: domain.Update, Path: edit.Path}
	switch {
	case len(edit.Old)+len(edit.New) > patch.MaxPatchSize:
		err = patch.Refuse("the edit is larger than the limit of %d MiB; send it in parts", patch.MaxPatchSize>>20)
	case edit.Old != "":
		err = d.rewrite(edit.Path, func(data []byte) ([]byte, error) { return domain.Replace(data, edit) })
	default:
		done.Verb, err = d.fill(edit.Path, []byte(edit.New))
	}
	if err != nil {
		return patch.Plan{}, about(edit.Path, err)
	}
	return d.plan([]domain.Section{done}), nil
}

// about names the file that an error concerns.
func about(name string, err error) error {
	if guard, ok := errors.AsType[guardError](err); ok {
		return guard.error
	}
	if name == "" || len(name) > maxPath || strings.ContainsFunc(name, unicode.IsControl) {
		name = fmt.Sprintf("%.200q", name)
	}
	if refusal, ok := errors.AsType[*patch.Refusal](err); ok {
		return patch.Refuse("%s: %s", name, refusal.Reason)
	}
	return fmt.Errorf("%s: %w", name, err)
}

func (d *draft) add(name string, content []byte) error {
	e, err := d.open(name, false)
	if err != nil {
		return err
	}
	if e.After != nil {
		return patch.Refuse("it already exists; update it, or delete it earlier in the same patch")
	}
	d.create(e, &patch.File{Data: content, Mode: d.disk.NewFileMode()})
	return nil
}

// fill gives content to a file that is absent or empty, which is all that an empty old text can mean.
func (d *draft) fill(name string, content []byte) (domain.Verb, error) {
	e, err := d.open(name, false)
	if err != nil {
		return domain.Add, err
	}
	if e.After == nil {
		return domain.Add, d.add(name, content)
	}
	return domain.Update, d.rewrite(name, func(data []byte) ([]byte, error) {
		if len(data) > 0 {
			return nil, patch.Refuse("it already exists; give the old text that the new text replaces")
		}
		return content, nil
	})
}

func (d *draft) remove(name string) error {
	e, err := d.existing(name, false)
	if err == nil {
		e.After, e.MovedFrom = nil, ""
	}
	return err
}

func (d *draft) rewrite(name string, edit func([]byte) ([]byte, error)) error {
	e, err := d.existing(name, true)
	if err != nil {
		return err
	}
	if e.After != e.Before {
		if d.rework += len(e.After.Data); d.rework > maxRework {
			return patch.Refuse("too many sections update it; put its hunks in one section")
		}
	}
	data, err := edit(e.After.Data)
	e.After = &patch.File{Data: data, Mode: e.After.Mode}
	return err
}

func (d *draft) update(s domain.Section) error {
	if len(s.Hunks) > 0 {
		err := d.rewrite(s.Path, func(data []byte) ([]byte, error) { return domain.ApplyHunks(data, s.Hunks) })
		if err != nil {
			return err
		}
	}
	if s.MoveTo == "" {
		return nil
	}
	from, err := d.existing(s.Path, false)
	if err != nil {
		return err
	}
	file, origin := from.After, from.MovedFrom
	if origin == "" && from.Before != nil {
		origin = from.Path
	}
	from.After, from.MovedFrom = nil, ""
	to, err := d.open(s.MoveTo, false)
	if err == nil && to.After != nil {
		err = patch.Refuse("it already exists, so nothing can move there; delete it earlier in the same patch to replace it")
	} else if to == from && filepath.Base(s.MoveTo) != filepath.Base(to.Path) {
		err = patch.Refuse("both names mean one file here; move it to a third name, and to this one in a later patch")
	}
	if err != nil {
		if _, guarded := errors.AsType[guardError](err); guarded {
			return err
		}
		return about(s.MoveTo, err)
	}
	if to.Path != origin {
		to.MovedFrom = origin
	}
	d.create(to, retarget(file, filepath.Dir(from.Path), filepath.Dir(to.Path)))
	return nil
}

// retarget keeps a relative link pointing at the same file when it moves between folders.
func retarget(file *patch.File, from, to string) *patch.File {
	if !file.IsLink() || from == to || filepath.IsAbs(string(file.Data)) {
		return file
	}
	target, err := filepath.Rel(to, from)
	if err != nil {
		target = from
	}
	return &patch.File{Data: []byte(filepath.Join(target, string(file.Data))), Mode: file.Mode}
}

func (d *draft) plan(sections []domain.Section) patch.Plan {
	var summary strings.Builder
	summary.WriteString("Success. Updated the following files:\n")
	for _, verb := range []domain.Verb{domain.Add, domain.Update, domain.Delete} {
		listed := map[string]bool{}
		for _, s := range sections {
			if name := cmp.Or(s.MoveTo, s.Path); s.Verb == verb && !listed[name] {
				listed[name] = true
				fmt.Fprintf(&summary, "%c %s\n", verb, name)
			}
		}
	}
	plan := patch.Plan{Dir: d.site.Dir}
	var checks []func()
	for _, e := range d.order {
		if !e.changed() {
			continue
		}
		earlier := e.Before
		if from := d.entries[e.MovedFrom]; from != nil {
			if earlier = from.Before; !from.changed() {
				e.MovedFrom = ""
			}
		}
		plan.Changes = append(plan.Changes, e.Change)
		if e.After == nil || e.After.IsLink() || filepath.Ext(e.Path) != ".go" {
			continue
		}
		var before []byte
		if earlier != nil {
			before = earlier.Data
		}
		checks = append(checks, func() {
			for _, problem := range domain.NewSyntaxErrors(before, e.After.Data) {
				fmt.Fprintf(&summary, "The edit introduced a syntax error: %s:%s\n", e.name, problem)
			}
		})
	}
	plan.Summary = sync.OnceValue(func() string {
		for _, check := range checks {
			check()
		}
		return summary.String()
	})
	go plan.Summary()
	return plan
}
