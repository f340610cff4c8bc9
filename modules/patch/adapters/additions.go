package adapters

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
	patch "github.com/lintel/lintel/modules/patch/contract"
)

// Additions shows files whole, as if they were new. Their names run from dir.
func Additions(dir string, files map[string][]byte) []protocol.FileUpdate {
	plan := patch.Plan{Dir: dir}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		plan.Changes = append(plan.Changes, patch.Change{Path: filepath.Join(dir, name), After: &patch.File{Data: files[name], Mode: 0o644}})
	}
	return New().Describe(plan)
}
