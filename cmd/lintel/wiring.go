package main

import (
	"context"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
	engine "github.com/lintel/lintel/modules/agent/app"
	agent "github.com/lintel/lintel/modules/agent/contract"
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
	return engine.New(at.store(), o.equip)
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
	llm, err := at.models(set)(ctx, thread.Model)
	if err != nil {
		return agent.Kit{}, err
	}
	thread.Setup = protocol.Amend(protocol.Setup{Mode: set.Mode, Sandbox: set.permissionSettings.Sandbox, ApprovalPolicy: set.ApprovalPolicy}, thread.Setup)
	thread.Cwd, thread.Model = at.dir, llm.Info().Name
	r := rig{site: at, set: set, thread: *thread, current: func() protocol.Setup { return thread.Setup }}
	r.host = tools.Turn{ThreadID: thread.ID, Setup: thread.Setup, Emit: func(protocol.EventBody) {}, Ask: func(context.Context, protocol.Approval) protocol.Answer {
		return protocol.Answer{Decision: protocol.Decline}
	}}

	judge, err := r.judge()
	if err != nil {
		return agent.Kit{}, err
	}
	box := r.box(r.permit(judge))
	gate := at.gate(func() bool { return len(box.Jobs()) > 0 })
	compose, promptTools := r.prompt()
	toolbox, err := r.toolbox(llm.Info(), judge, box, gate.Judge, slices.Concat(promptTools, r.governanceTools()))
	return agent.Kit{Model: llm, Prompt: compose, Tools: toolbox, Settle: gate.Settle, Close: box.Close}, err
}
