package adapters

import (
	"context"
	_ "embed"

	disk "github.com/lintel/lintel/modules/disk/contract"
	patch "github.com/lintel/lintel/modules/patch/contract"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

//go:embed edit_file.md
var editFileDescription string

type editFileInput struct {
	Path string `json:"path"`
	Old  string `json:"old_string"`
	New  string `json:"new_string"`
	All  bool   `json:"replace_all,omitempty"`
}

// EditFile replaces text, for models that are not trained on patches.
func EditFile(engine patch.Engine, box sandbox.Box) tools.Tool {
	return tools.Define("edit_file", editFileDescription, func(_ context.Context, turn tools.Turn, in editFileInput) (tools.Action, error) {
		return Edit(engine, box, turn.Cwd, func(site patch.Site) (patch.Plan, error) {
			return engine.PlanEdit(site, patch.Edit{Path: disk.Expand(in.Path), Old: in.Old, New: in.New, All: in.All})
		})
	})
}
