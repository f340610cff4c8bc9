package app

import (
	"path/filepath"

	"github.com/lintel/lintel/contracts/protocol"
	patch "github.com/lintel/lintel/modules/patch/contract"
	"github.com/lintel/lintel/modules/patch/domain"
)

// Describe implements patch.Engine. The two changes of a plain move are one update.
func (Planner) Describe(plan patch.Plan) []protocol.FileUpdate {
	name := func(path string) string {
		if relative, err := filepath.Rel(plan.Dir, path); err == nil {
			path = relative
		}
		return filepath.ToSlash(path)
	}
	deleted := map[string]*patch.File{}
	for _, c := range plan.Changes {
		if c.After == nil {
			deleted[c.Path] = c.Before
		}
	}
	moves, arrived := map[string]patch.Change{}, map[string]bool{}
	for _, c := range plan.Changes {
		if from := deleted[c.MovedFrom]; from != nil && c.Before == nil && c.After != nil && !from.IsLink() && !c.After.IsLink() {
			moves[c.MovedFrom], arrived[c.Path] = c, true
			delete(deleted, c.MovedFrom)
		}
	}
	updates := make([]protocol.FileUpdate, 0, len(plan.Changes))
	for _, c := range plan.Changes {
		kind := protocol.ChangeKind{Type: "update"}
		to, moved := moves[c.Path]
		switch {
		case arrived[c.Path]:
			continue
		case moved:
			kind.MovePath = to.Path
		case c.Before == nil:
			kind.Type = "add"
		case c.After == nil:
			kind.Type = "delete"
		}
		if !moved {
			to = c
		}
		diff := domain.Diff(name(c.Path), name(to.Path), c.Before, to.After)
		updates = append(updates, protocol.FileUpdate{Path: c.Path, Kind: kind, Diff: diff})
	}
	return updates
}
