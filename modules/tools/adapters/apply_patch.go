package adapters

import (
	"context"
	_ "embed"

	"github.com/lintel/lintel/contracts/protocol"
	patch "github.com/lintel/lintel/modules/patch/contract"
	permission "github.com/lintel/lintel/modules/permission/contract"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

//go:embed apply_patch.md
var applyPatchDescription string

type applyPatchInput struct {
	Input string `json:"input" jsonschema:"the whole patch"`
}

// ApplyPatch edits files with patches, within the box's limits.
func ApplyPatch(engine patch.Engine, box sandbox.Box) tools.Tool {
	return tools.Define("apply_patch", applyPatchDescription, func(_ context.Context, turn tools.Turn, in applyPatchInput) (tools.Action, error) {
		plan, err := engine.Plan(patch.Site{Dir: turn.Cwd, Guard: func(path string) error { return visible(box, path) }}, in.Input)
		if err != nil {
			return tools.Action{Item: protocol.FileChange{Changes: []protocol.FileUpdate{}}}, err
		}
		var effect permission.Action
		for _, change := range plan.Changes {
			effect.Writes = append(effect.Writes, change.Path)
			if box.Reach(change.Path) != sandbox.Writable {
				effect.Beyond = change.Path + " is outside what the agent may write"
			}
		}
		return tools.Action{
			Item:   protocol.FileChange{Changes: engine.Describe(plan)},
			Effect: effect,
			Plan:   plan,
			Run: func(context.Context, tools.Grant) (tools.Result, error) {
				return tools.Result{Text: plan.Summary}, engine.Apply(plan)
			},
		}, nil
	})
}
