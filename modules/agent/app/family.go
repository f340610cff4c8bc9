package app

import (
	"context"
	"errors"
	"fmt"
	"path"
	"sync"

	"github.com/lintel/lintel/contracts/protocol"
	checkpoint "github.com/lintel/lintel/modules/checkpoint/contract"
)

// This file holds what binds a subagent to its parent: questions, edits, usage, limits, checkpoints and lifetime.

func (t *thread) findParent(info *protocol.Thread) (err error) {
	if info.ParentThreadID == "" {
		return nil
	}
	if t.parent, err = t.engine.thread(info.ParentThreadID); err != nil {
		return protocol.Errorf(protocol.CodeConflict, "this is a subagent's thread; resume its parent, %s", info.ParentThreadID)
	}
	if t.name = info.Name; info.Agent != nil {
		t.name = info.Agent.Name
	}
	t.outlet.above = func(ctx context.Context, question protocol.Approval) protocol.Answer {
		question.Agent = path.Join(t.name, question.Agent)
		return t.parent.outlet.aside(ctx, question)
	}
	return nil
}

func (t *thread) children() (children []*thread) {
	t.engine.mu.Lock()
	defer t.engine.mu.Unlock()
	for _, other := range t.engine.threads {
		if other.parent == t {
			children = append(children, other)
		}
	}
	return children
}

// touch has the thread and its subagents told of a new setup.
func (t *thread) touch() {
	t.inbox.touch()
	for _, child := range t.children() {
		child.touch()
	}
}

func (t *thread) closeChildren() (err error) {
	for _, child := range t.children() {
		err = errors.Join(err, t.engine.closeIf(child.id, func(*thread) bool { return true }))
	}
	return err
}

// guests are the turns of subagents that are part of one turn.
type guests struct {
	mu      sync.Mutex
	turns   map[*turn]bool
	present sync.WaitGroup
	over    bool
	usage   protocol.Usage
}

// dismiss ends them all, takes no more, and returns what they have used.
func (g *guests) dismiss() protocol.Usage {
	g.mu.Lock()
	g.over = true
	for guest := range g.turns {
		guest.cancel(errInterrupted)
	}
	g.mu.Unlock()
	g.present.Wait()
	return g.usage
}

func (t *turn) findHost() error {
	if t.params.ParentTurnID == "" {
		return nil
	}
	if t.thread.parent != nil {
		t.host = t.thread.parent.running.Load()
	}
	if t.host == nil || t.host.id != t.params.ParentTurnID {
		return protocol.Errorf(protocol.CodeConflict, "the parent's turn %s is not running", t.params.ParentTurnID)
	}
	return nil
}

// visit makes a turn its host's guest until leave is called. If it comes too late for that, it is interrupted.
func (t *turn) visit() (leave func()) {
	if t.host == nil {
		return func() {}
	}
	g := &t.host.guests
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.over {
		t.host = nil
		t.cancel(errInterrupted)
		return func() {}
	}
	if g.turns == nil {
		g.turns = map[*turn]bool{}
	}
	g.turns[t] = true
	g.present.Add(1)
	stop := context.AfterFunc(t.host.ctx, func() { t.cancel(errInterrupted) })
	return func() {
		stop()
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.turns, t)
		g.present.Done()
	}
}

func (t *turn) inHostsFolder() bool {
	return t.host != nil && t.host.gear.Setup.Cwd == t.gear.Setup.Cwd
}

// emit puts a subagent's edits of its parent's folder in the parent's transcript too.
func (t *turn) emit(body protocol.EventBody) {
	t.thread.emit(body)
	done, _ := body.(protocol.ItemCompleted)
	if edit, _ := done.Item.Body.(protocol.FileChange); edit.Status == protocol.Completed && t.inHostsFolder() {
		edit.Agent = path.Join(t.thread.name, edit.Agent)
		done.Item.Body = edit
		t.host.emit(protocol.ItemStarted(done))
		t.host.emit(done)
	}
}

// beginCheckpoint has a subagent's changes in its parent's folder covered by its parent's undo.
func (t *turn) beginCheckpoint() checkpoint.Turn {
	if t.inHostsFolder() {
		return borrowed{t.host.checkpoint}
	}
	owner := t.thread
	for owner.parent != nil && owner.parent.setup().Cwd == t.gear.Setup.Cwd {
		owner = owner.parent
	}
	return t.gear.Checkpoints.Begin(owner.id, t.id)
}

// borrowed is the checkpoint of a host, which ends it itself.
type borrowed struct{ checkpoint.Turn }

func (borrowed) End(context.Context) ([]protocol.FileUpdate, error) { return nil, nil }

// spend counts one reply in all that is above a turn, and against a goal.
func (t *turn) spend(usage protocol.Usage) error {
	if usage == (protocol.Usage{}) {
		return nil
	}
	for host := t.host; host != nil; host = host.host {
		host.guests.mu.Lock()
		host.guests.usage = host.guests.usage.Add(usage)
		host.guests.mu.Unlock()
	}
	var errs []error
	top := t.thread
	for top.parent != nil {
		top = top.parent
		errs = append(errs, top.journal.amend(func(info *protocol.Thread) { info.TokenUsage.Total = info.TokenUsage.Total.Add(usage) }))
		top.outlet.emit(protocol.UsageUpdated{TokenUsage: top.journal.snapshot().Thread.TokenUsage})
	}
	return errors.Join(append(errs, top.charge(usage))...)
}

// withinLimits says why a turn may not ask the model again. The topmost thread has all that its family spent.
func (t *turn) withinLimits() error {
	for host := t.host; host != nil; host = host.host {
		if host.overBudget.Load() {
			return errors.New("the goal's token budget is used up")
		}
	}
	top := t.thread
	for top.parent != nil {
		top = top.parent
	}
	if spent := top.journal.snapshot().Thread.TokenUsage.Total.Cost; t.gear.MaxCost > 0 && spent >= t.gear.MaxCost {
		return fmt.Errorf("the thread has cost $%.2f, and max_cost is $%.2f", spent, t.gear.MaxCost)
	}
	return nil
}
