package adapters

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/lintel/lintel/contracts/protocol"
	patch "github.com/lintel/lintel/modules/patch/contract"
	permission "github.com/lintel/lintel/modules/permission/contract"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// Edit is the action of every tool that changes files: a plan, made within the sandbox's limits.
func Edit(engine patch.Engine, box sandbox.Box, dir string, draft func(patch.Site) (patch.Plan, error)) (tools.Action, error) {
	plan, err := draft(patch.Site{Dir: dir, Guard: func(path string) error { return cmp.Or(present(dir), visible(box, path)) }})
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
		Item:   protocol.FileChange{Changes: append([]protocol.FileUpdate{}, engine.Describe(plan)...)},
		Effect: effect,
		Plan:   plan,
		Run: func(context.Context, tools.Grant) (tools.Result, error) {
			if err := engine.Apply(plan); err != nil {
				return tools.Result{}, err
			}
			return tools.Result{Text: plan.Summary(), Paths: effect.Writes}, nil
		},
	}, nil
}

// present keeps an edit from making its working folder anew after that was moved or deleted.
func present(dir string) error {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("there is no folder %s", dir)
	}
	return nil
}
