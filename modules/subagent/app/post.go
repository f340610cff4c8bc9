package app

import (
	"context"

	"github.com/lintel/lintel/modules/subagent/domain"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// Post is a subagent's place in its parent's crew, as the subagent's own parts see it.
type Post struct{ member *member }

// Bounds gives its limits, for its working folder.
func (p *Post) Bounds(cwd string) domain.Bounds {
	return p.member.bounds.Moved(p.member.crew.Thread.Cwd, cwd)
}

// Watch lets the parent see whether the subagent's commands are running.
func (p *Post) Watch(hasJobs func() bool) {
	p.member.crew.mu.Lock()
	defer p.member.crew.mu.Unlock()
	p.member.hasJobs = hasJobs
}

// sharedTurn gives the parent's turn that the subagent's is a part of, if both work in one folder.
func (p *Post) sharedTurn() string {
	m := p.member
	m.crew.mu.Lock()
	defer m.crew.mu.Unlock()
	if m.task.Worktree {
		return ""
	}
	return m.hostTurn
}

type upwardInput struct {
	Message string `json:"message"`
}

// Tools are those with which it reaches its parent, if a model is there to listen.
func (p *Post) Tools() []tools.Tool {
	if p.member.silent {
		return nil
	}
	upward := func(name, description string, run func(context.Context, string) (string, error)) tools.Tool {
		tool := tools.Define(name, description, func(_ context.Context, _ tools.Turn, in upwardInput) (tools.Action, error) {
			return tools.Action{Run: func(ctx context.Context, _ tools.Grant) (tools.Result, error) {
				answer, err := run(ctx, in.Message)
				return tools.Result{Text: answer}, err
			}}, nil
		})
		tool.Traits = tools.Traits{Exposure: tools.Deferred, Scope: tools.Thread, Heirs: tools.Everyone}
		return tool
	}
	return []tools.Tool{
		upward("report_to_parent", "Tells the agent that started you something that cannot wait for your answer. You go on working.",
			func(_ context.Context, message string) (string, error) { return "Sent.", p.member.send(message, nil) }),
		upward("ask_parent", "Asks the agent that started you a question that you cannot settle yourself, and waits for its answer.", p.member.ask),
	}
}
