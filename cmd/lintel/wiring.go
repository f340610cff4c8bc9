package main

import (
	"context"
	"errors"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
	attachments "github.com/lintel/lintel/modules/agent/adapters"
	engine "github.com/lintel/lintel/modules/agent/app"
	agent "github.com/lintel/lintel/modules/agent/contract"
	compaction "github.com/lintel/lintel/modules/compact/app"
	prompt "github.com/lintel/lintel/modules/prompt/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// rig is what the parts of one thread are made from.
type rig struct {
	site
	set    settings
	thread protocol.Thread
	// host reaches the thread's clients, also between turns.
	host tools.Turn
	// current gives the thread's setup as it is now.
	current func() protocol.Setup
}

func (o *options) engine(at site) agent.Engine {
	return engine.New(at.store(), o.equip, attachments.LoadImage, slices.Concat(o.promptHandlers(), o.governanceHandlers(), o.modelHandlers())...)
}

// equip is an agent.Equip.
func (o *options) equip(ctx context.Context, thread *protocol.Thread, host tools.Turn, current func() protocol.Setup) (agent.Kit, error) {
	at, err := o.site(thread.Cwd)
	if err != nil {
		return agent.Kit{}, err
	}
	set, err := at.settings()
	if err != nil {
		return agent.Kit{}, err
	}
	if thread.AddDirs, err = realFolders(thread.AddDirs); err != nil {
		return agent.Kit{}, err
	}
	models := at.models(set)
	llm, err := models(ctx, thread.Model)
	if err != nil {
		return agent.Kit{}, err
	}
	thread.Setup = protocol.Amend(set.setup(), thread.Setup)
	thread.Cwd, thread.Model = at.dir, llm.Info().Name
	host.Setup = thread.Setup
	r := rig{site: at, set: set, thread: *thread, host: host, current: current}

	judge, err := r.judge()
	if err != nil {
		return agent.Kit{}, errors.Join(err, llm.Close())
	}
	box := r.box(r.permit(judge))
	running := func() bool { return len(box.Jobs()) > 0 }
	gate := at.gate(running)
	compose, promptTools := r.prompt()
	toolbox, err := r.toolbox(llm.Info(), judge, box, gate.Judge, slices.Concat(promptTools, r.governanceTools()))
	if err != nil {
		return agent.Kit{}, errors.Join(err, box.Close(), llm.Close())
	}
	return agent.Kit{
		Model: llm, Models: models, MaxCost: set.MaxCost, Compactor: compaction.New,
		Prompt: func(s prompt.Situation) []prompt.Section {
			return append(compose(s), r.governanceSection(), jobsSection(box))
		},
		Tools: toolbox, Settle: gate.Settle,
		Checkpoints: at.checkpoints(set, thread.AddDirs, running),
		Handlers:    jobHandlers(box),
		Close:       func() error { return errors.Join(box.Close(), gate.Close()) },
	}, nil
}
