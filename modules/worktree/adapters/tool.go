package adapters

import (
	"context"
	"fmt"
	"io"
	"strconv"

	"github.com/lintel/lintel/contracts/protocol"
	patch "github.com/lintel/lintel/modules/patch/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
	worktree "github.com/lintel/lintel/modules/worktree/contract"
)

// MergeTool is the name of the tool, and MergeInput its arguments.
const MergeTool = "merge_worktree"

// MergeInput names the worktree to merge.
type MergeInput struct {
	Name    string `json:"name" jsonschema:"the subagent's name, or the worktree's id"`
	Markers bool   `json:"conflict_markers,omitempty" jsonschema:"where lines conflict, write both versions instead of refusing"`
}

// Edit makes the action of a tool that changes files, from a plan that it has drafted.
type Edit func(dir string, draft func(patch.Site) (patch.Plan, error)) (tools.Action, error)

// Tool brings a worktree's changes back as an edit like any other. Resolve gives the id that a name stands for.
func Tool(store worktree.Store, edit Edit, resolve func(name string) (string, error)) tools.Tool {
	const description = "Brings the changes in a subagent's worktree into your working folder: all of them, or on a conflict none."
	tool := tools.Define(MergeTool, description, func(ctx context.Context, turn tools.Turn, in MergeInput) (tools.Action, error) {
		id, err := resolve(in.Name)
		if err != nil {
			return tools.Action{}, err
		}
		var merged func() error
		action, err := edit(turn.Cwd, func(site patch.Site) (plan patch.Plan, err error) {
			plan, merged, err = store.Merge(ctx, id, site, in.Markers)
			return plan, err
		})
		apply := action.Run
		action.Run = func(ctx context.Context, grant tools.Grant) (tools.Result, error) {
			result, err := apply(ctx, grant)
			if err != nil {
				return result, err
			}
			if err := merged(); err != nil {
				turn.Emit(protocol.Warning{Message: "The changes are merged, but the worktree was not tidied: " + err.Error()})
			}
			return result, nil
		}
		return action, err
	})
	tool.Exposure = tools.Deferred
	return tool
}

// Print lists worktrees for a person.
func Print(w io.Writer, all []protocol.Worktree) error {
	text := ""
	for _, found := range all {
		text += found.ID + "  " + found.Path + "\n"
		for _, file := range found.Files {
			quoted := strconv.QuoteToGraphic(file)
			text += "    " + quoted[1:len(quoted)-1] + "\n"
		}
	}
	if text == "" {
		text = "This folder has no worktrees.\n"
	}
	_, err := fmt.Fprint(w, text)
	return err
}
