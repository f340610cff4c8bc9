package main

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/lintel/lintel/contracts/protocol"
	attachments "github.com/lintel/lintel/modules/agent/adapters"
	engine "github.com/lintel/lintel/modules/agent/app"
	agent "github.com/lintel/lintel/modules/agent/contract"
	checkpoints "github.com/lintel/lintel/modules/checkpoint/adapters"
	compaction "github.com/lintel/lintel/modules/compact/app"
	recall "github.com/lintel/lintel/modules/memory/app"
	prompts "github.com/lintel/lintel/modules/prompt/adapters"
	prompt "github.com/lintel/lintel/modules/prompt/contract"
	sandboxes "github.com/lintel/lintel/modules/sandbox/adapters"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	planning "github.com/lintel/lintel/modules/schedule/app"
	rpc "github.com/lintel/lintel/modules/server/adapters"
	builtin "github.com/lintel/lintel/modules/tools/adapters"
	toolbox "github.com/lintel/lintel/modules/tools/app"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// rig is what the parts of one thread are made from.
type rig struct {
	outfit
	thread protocol.Thread
	// host reaches the thread's clients, also between turns.
	host tools.Turn
	// current gives the thread's setup as it is now.
	current func() protocol.Setup
	// connect opens a client of the thread's engine.
	connect func() protocol.Client
	// studying says that the thread is one of learning's, and scheduled that a schedule's run opens it.
	studying, scheduled bool
	// gone are the added folders that no longer exist, until the next turn has told of them.
	gone []string
	descent
}

// assembly is a thread's parts while they are put together.
type assembly struct {
	rig
	family
	kit      agent.Kit
	parts    toolbox.Parts
	sandbox  sandbox.Box
	sections []prompt.Compose
	closers
}

// fittings add their parts to a thread, in this order.
var fittings = []func(*assembly) error{
	withCore, withCrew, withMCP, withScripts, withMemory, withSchedules, withHooks, withSubagents,
}

func (o *options) engine(at site) (e agent.Engine) {
	connect := func() protocol.Client { return e.Connect() }
	equip := func(ctx context.Context, thread *protocol.Thread, host tools.Turn, current func() protocol.Setup) (agent.Kit, error) {
		return o.equip(ctx, thread, rig{host: host, current: current, connect: connect, studying: recall.Studying(ctx), scheduled: planning.Scheduled(ctx)})
	}
	return tracedEngine{engine.New(at.store(), equip, attachments.LoadImage, slices.Concat(
		o.promptHandlers(), o.governanceHandlers(), o.modelHandlers(), o.worktreeHandlers(), o.fileHandlers(),
		o.trustHandlers(), o.scheduleHandlers(), o.workflowHandlers(connect),
	)...)}
}

type tracedEngine struct{ agent.Engine }

func (e tracedEngine) Connect() protocol.Client { return rpc.Traced(e.Engine.Connect()) }

func (o *options) equip(ctx context.Context, thread *protocol.Thread, r rig) (_ agent.Kit, err error) {
	leave, err := o.locate(ctx, thread, &r)
	if err != nil {
		return agent.Kit{}, err
	}
	a := &assembly{closers: closers{leave}}
	defer func() {
		if err != nil {
			err = errors.Join(err, a.close())
		}
	}()
	if thread.AddDirs, err = r.addedFolders(thread); err != nil {
		return agent.Kit{}, err
	}
	kit := agent.Kit{Models: r.modelDirectory().Open, Usual: r.set.setup(), MaxCost: r.set.MaxCost, Compactor: compaction.New, Present: attachments.Folder(r.dir).Present}
	if kit.Model, err = kit.Models(ctx, thread.Model); err != nil {
		return agent.Kit{}, err
	}
	thread.Setup = protocol.Amend(kit.Usual, thread.Setup)
	thread.Cwd, thread.Model = r.dir, kit.Model.Info().Name
	r.thread, r.host.Setup = *thread, thread.Setup

	a.rig, a.kit = r, kit
	if err := a.assemble(); err != nil {
		return agent.Kit{}, errors.Join(err, kit.Model.Close())
	}
	return a.kit, nil
}

func (a *assembly) assemble() (err error) {
	for _, fit := range fittings {
		if err := fit(a); err != nil {
			return err
		}
	}
	a.kit.Close = a.close
	lack := sync.OnceValue(func() error { return sandboxes.Lacks(a.sandbox) })
	a.kit.Prompt = func(situation prompt.Situation) (all []prompt.Section) {
		situation.Unconfined, situation.HoldsReaders = lack() != nil, errors.Is(lack(), sandbox.ErrReadOnly)
		situation.Relayed = a.parent != nil || a.studying
		situation.ReadOnly, situation.Module = a.bounds.Reads(situation.Mode), a.bounds.Module.ID
		for _, compose := range a.sections {
			all = append(all, compose(situation)...)
		}
		return all
	}
	a.kit.Tools, err = toolbox.New(a.parts)
	return err
}

// closers run last first.
type closers []func() error

func (c *closers) close() (err error) {
	for _, closer := range slices.Backward(*c) {
		err = errors.Join(err, closer())
	}
	return err
}

// withCore fits permission, the sandbox, the gate, checkpoints, the prompt and the built-in tools.
func withCore(a *assembly) error {
	if err := a.findJudge(); err != nil {
		return err
	}
	box := a.shareBox(a.box(a.sharedJudge))
	gate, guide := a.shareGate(a.gate(a.hasJobs, slices.Concat(a.thread.AddDirs, sandboxes.WritableRoots(a.scope()))...)), a.guide()
	compose, promptTools := prompts.New(a.promptSources())

	a.sandbox, a.closers = box, append(a.closers, gate.Close, box.Close)
	a.parts, a.kit.Handlers = a.toolParts(a.kit.Model.Info(), a.sharedJudge, box, gate.Judge, slices.Concat(promptTools, guide.Tools()))
	a.sections = append(a.sections, compose, func(situation prompt.Situation) []prompt.Section {
		return []prompt.Section{guide.Section(situation), {Name: "jobs", Text: builtin.DescribeJobs(box)}}
	})
	a.kit.Admit = func(ctx context.Context, turn tools.Turn, _ string) ([]*protocol.Message, error) {
		for ; len(a.gone) > 0; a.gone = a.gone[1:] {
			turn.Emit(protocol.Warning{Message: "The added folder " + a.gone[0] + " is gone, and no longer a part of this thread."})
		}
		gate.Begin(ctx, turn)
		return nil, nil
	}
	a.kit.Settle, a.kit.Checkpoints = gate.Settle, checkpoints.Roaming(a.checkpoints(a.set, a.thread.AddDirs, a.hasJobs))
	return nil
}
