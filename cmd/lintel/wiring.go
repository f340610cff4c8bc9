package main

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/lintel/lintel/contracts/protocol"
	engine "github.com/lintel/lintel/modules/agent/app"
	agent "github.com/lintel/lintel/modules/agent/contract"
	policies "github.com/lintel/lintel/modules/governance/adapters"
	gates "github.com/lintel/lintel/modules/governance/app"
	governance "github.com/lintel/lintel/modules/governance/contract"
	models "github.com/lintel/lintel/modules/model/adapters"
	patches "github.com/lintel/lintel/modules/patch/adapters"
	permissions "github.com/lintel/lintel/modules/permission/domain"
	prompts "github.com/lintel/lintel/modules/prompt/domain"
	sandboxes "github.com/lintel/lintel/modules/sandbox/adapters"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	stores "github.com/lintel/lintel/modules/storage/adapters"
	builtin "github.com/lintel/lintel/modules/tools/adapters"
	toolbox "github.com/lintel/lintel/modules/tools/app"
	checker "github.com/lintel/lintel/tools/archcheck/adapters"
)

func (o *options) engine(at site) agent.Engine {
	return engine.New(stores.Store{Home: at.home}, o.equip)
}

// equip is an agent.Equip.
func (o *options) equip(ctx context.Context, thread *protocol.Thread) (agent.Kit, error) {
	at, err := o.site(thread.Cwd)
	if err != nil {
		return agent.Kit{}, err
	}
	set, err := at.settings()
	if err != nil {
		return agent.Kit{}, err
	}
	llm, err := models.New(set.modelSettings)(ctx, thread.Model)
	if err != nil {
		return agent.Kit{}, err
	}
	thread.Cwd, thread.Model, thread.Mode = at.dir, llm.Info().Name, cmp.Or(thread.Mode, set.Mode)

	scope := sandbox.Scope{ThreadID: thread.ID, Workspace: at.dir, Home: at.home}
	for _, provider := range set.Providers {
		scope.Secrets = append(scope.Secrets, provider.APIKey)
	}
	box, gate := sandboxes.Open(scope), at.gate()
	tools, err := toolbox.New(permissions.Decide, gate.Judge,
		builtin.ExecCommand(box),
		builtin.ApplyPatch(patches.New(), box),
		builtin.ReadFile(box),
	)
	return agent.Kit{Model: llm, Prompt: prompts.Compose, Tools: tools, Settle: gate.Settle, Close: box.Close}, err
}

func (s site) gate() governance.Gate {
	return gates.New(policies.Disk{Home: s.home}, checker.Cached(filepath.Join(s.home, "archcheck")), patches.New())
}
