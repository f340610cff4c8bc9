package adapters

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	disk "github.com/lintel/lintel/modules/disk/contract"
	patch "github.com/lintel/lintel/modules/patch/contract"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

//go:embed write_file.md
var writeFileDescription string

type writeFileInput struct {
	Path      string  `json:"path"`
	Content   *string `json:"content,omitempty"`
	Overwrite bool    `json:"overwrite,omitempty"`
	Delete    bool    `json:"delete,omitempty"`
}

// WriteFile creates, replaces and deletes whole files, for models that are not trained on patches.
func WriteFile(engine patch.Engine, box sandbox.Box) tools.Tool {
	return tools.Define("write_file", writeFileDescription, func(_ context.Context, turn tools.Turn, in writeFileInput) (tools.Action, error) {
		return Edit(engine, box, turn.Cwd, func(site patch.Site) (patch.Plan, error) { return in.plan(engine, box, site) })
	})
}

func (in writeFileInput) plan(engine patch.Engine, box sandbox.Box, site patch.Site) (patch.Plan, error) {
	name := disk.Expand(in.Path)
	switch {
	case name != strings.TrimSpace(name) || strings.ContainsAny(name, "\r\n"):
		return patch.Plan{}, fmt.Errorf("the path %q has a line break, or spaces at an end", name)
	case in.Delete && in.Content != nil && *in.Content != "":
		return patch.Plan{}, errors.New("give content or delete, not both")
	case in.Delete:
		return engine.Plan(site, "*** Begin Patch\n*** Delete File: "+name+"\n*** End Patch")
	case in.Content == nil:
		return patch.Plan{}, errors.New("give the file's content")
	}
	old, err := wholeFile(box, absolute(site.Dir, name))
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return patch.Plan{}, err
	case old != "" && !in.Overwrite:
		return patch.Plan{}, fmt.Errorf("%s already exists; change it with edit_file, or set overwrite to replace all of it", name)
	case box.Redact(old) != old:
		return patch.Plan{}, fmt.Errorf("%s holds a secret that you cannot see and would lose; change it with edit_file", name)
	}
	// As a replacement of all its text, the file keeps its line endings, byte order mark, mode and links.
	return engine.PlanEdit(site, patch.Edit{Path: name, Old: old, New: *in.Content})
}

func wholeFile(box sandbox.Box, path string) (string, error) {
	file, _, err := open(box, path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, patch.MaxPatchSize+1)) // the engine refuses that much
	return string(data), err
}
