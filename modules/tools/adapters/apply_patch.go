package adapters

import (
	"context"
	_ "embed"

	patch "github.com/lintel/lintel/modules/patch/contract"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

var (
	//go:embed apply_patch.md
	applyPatchDescription string
	//go:embed apply_patch.lark
	applyPatchGrammar string
)

type applyPatchInput struct {
	Input string `json:"input" jsonschema:"the whole patch"`
}

// ApplyPatch edits files with patches.
func ApplyPatch(engine patch.Engine, box sandbox.Box) tools.Tool {
	tool := tools.Define("apply_patch", applyPatchDescription, func(_ context.Context, turn tools.Turn, in applyPatchInput) (tools.Action, error) {
		return Edit(engine, box, turn.Cwd, func(site patch.Site) (patch.Plan, error) { return engine.Plan(site, in.Input) })
	})
	tool.Grammar = applyPatchGrammar
	return tool
}
