package main

import (
	"context"
	"path/filepath"

	"github.com/lintel/lintel/contracts/protocol"
	engine "github.com/lintel/lintel/modules/agent/app"
	governance "github.com/lintel/lintel/modules/governance/contract"
	permission "github.com/lintel/lintel/modules/permission/contract"
	prompts "github.com/lintel/lintel/modules/prompt/adapters"
	prompt "github.com/lintel/lintel/modules/prompt/contract"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	quarters "github.com/lintel/lintel/modules/subagent/adapters"
	crews "github.com/lintel/lintel/modules/subagent/app"
	subagent "github.com/lintel/lintel/modules/subagent/contract"
	bounds "github.com/lintel/lintel/modules/subagent/domain"
)

type subagentSettings = subagent.Settings

// descent is what a subagent takes from its parent. It comes in the context of the operation that opens
// the thread, where no client can put it. A thread without a parent has the zero descent.
type descent struct {
	parent *assembly
	post   *crews.Post
	bounds bounds.Bounds
}

type descentKey struct{}

// family is what a thread has for its own subagents.
type family struct {
	crew        *crews.Crew
	sharedJudge permission.Judge
	sharedGate  *crews.Gate
	sandboxes   quarters.Sandboxes
}

// locate gives a rig its folder and its settings. Those of a subagent are its parent's, and those of a
// worktree its origin's, so that neither sheds a rule.
func (o *options) locate(ctx context.Context, thread *protocol.Thread, r *rig) (leave func() error, err error) {
	if thread.ParentThreadID != "" {
		if r.descent, _ = ctx.Value(descentKey{}).(descent); r.parent == nil || r.parent.thread.ID != thread.ParentThreadID {
			return nil, protocol.Errorf(protocol.CodeConflict, "a subagent's thread is opened only by its parent")
		}
		r.outfit = r.parent.outfit
	} else if r.site, err = o.originOf(thread); err != nil {
		return nil, err
	} else if _, err = r.admitted(); err != nil {
		return nil, err
	} else if r.outfit, err = r.site.outfit(); err != nil {
		return nil, err
	}
	if leave, err = r.enterWorktree(ctx, thread); err == nil && r.post != nil {
		r.bounds = r.post.Bounds(r.dir)
	}
	return leave, err
}

// findJudge has a whole family decide by the same rules and earlier answers.
func (a *assembly) findJudge() (err error) {
	if a.parent != nil {
		a.sharedJudge = a.parent.sharedJudge
		return nil
	}
	a.sharedJudge, err = a.judge(a.thread.AddDirs...)
	return err
}

// shareBox has a subagent in its parent's folder run its commands beside those of its like. What that
// sandbox asks and records goes through the parent, which outlives it.
func (a *assembly) shareBox(own sandbox.Box) sandbox.Box {
	if a.parent == nil || a.dir != a.parent.dir {
		return own
	}
	return a.parent.sandboxes.Join(a.thread.Agent.Name, a.bounds, own, func(suspects func() string) sandbox.Box {
		shared := a.parent.rig
		shared.bounds, shared.host.Ask = a.bounds, func(ctx context.Context, question protocol.Approval) protocol.Answer {
			question.Agent = suspects()
			return a.parent.host.Ask(ctx, question)
		}
		return shared.box(a.sharedJudge)
	})
}

func (a *assembly) shareGate(own governance.Gate) governance.Gate {
	if a.sharedGate = (&crews.Gate{Gate: own, Post: a.post}); a.parent != nil {
		a.sharedGate.Above = a.parent.sharedGate
	}
	return a.sharedGate
}

// hasJobs reports whether commands of the thread or of its subagents are running in its folder.
func (a *assembly) hasJobs() bool {
	return len(a.sandbox.Jobs()) > 0 || a.crew != nil && a.crew.HasJobs()
}

// withCrew lets the thread, and the fittings after this one, start subagents.
func withCrew(a *assembly) error {
	a.crew = crews.NewCrew(crews.Ground{
		Settings: a.set.subagentSettings, Thread: a.thread, Bounds: a.bounds, Host: a.host, Current: a.current, Connect: a.connect,
		Roles: a.roles, Worktree: a.worktrees().Read,
		Module: func(ctx context.Context, name string) (governance.Module, error) { return a.guide().Module(ctx, name) },
		Announce: func(ctx context.Context, post *crews.Post) context.Context {
			return context.WithValue(ctx, descentKey{}, descent{parent: a, post: post})
		},
	})
	return nil
}

// withSubagents comes last, so that a subagent's bounds hold for all that the other fittings have added.
func withSubagents(a *assembly) error {
	a.closers, a.kit.Gather, a.kit.Rewound = append(a.closers, a.crew.Close), a.crew.Gather, a.crew.Rewound
	a.kit.Handlers = append(a.kit.Handlers, a.crew.Handlers()...)
	a.parts.Sources = append(a.parts.Sources, a.crew.Sources()...)
	a.parts.Tools = append(a.parts.Tools, a.mergeTool())
	if a.post == nil {
		a.parts.Tools = append(append(a.parts.Tools, a.reviewTool()), engine.GoalTools(a.connect)...)
		return nil
	}

	a.post.Watch(a.hasJobs)
	a.parts.Keep = a.bounds.Keep
	a.parts.Tools, a.parts.Judge = append(a.parts.Tools, a.post.Tools()...), a.bounds.Confine(a.parts.Judge)
	briefing := []prompt.Section{{Name: "subagent", Text: a.bounds.Briefing(a.thread.Agent.Name, a.thread.WorktreeOf != "")}}
	a.sections = append(a.sections, func(prompt.Situation) []prompt.Section { return briefing })
	return nil
}

func (a *assembly) roles() []bounds.Role {
	shelves := quarters.Shelves{Parse: prompts.Fields, Trusted: a.trusted(), Dirs: []quarters.Shelf{{Dir: filepath.Join(a.home, "agents")}}}
	if user := a.promptSources().User; user != "" {
		shelves.Dirs = append(shelves.Dirs, quarters.Shelf{Dir: filepath.Join(user, ".claude", "agents")})
	}
	shelves.Dirs = append(shelves.Dirs, a.pluginRoleDirs()...)
	found, err := shelves.Roles()
	if err != nil {
		a.host.Emit(protocol.Warning{Message: err.Error()})
	}
	return found
}
