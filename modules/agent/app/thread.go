package app

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/lintel/lintel/contracts/protocol"
	agent "github.com/lintel/lintel/modules/agent/contract"
	"github.com/lintel/lintel/modules/agent/domain"
	model "github.com/lintel/lintel/modules/model/contract"
	prompt "github.com/lintel/lintel/modules/prompt/contract"
	storage "github.com/lintel/lintel/modules/storage/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// thread performs one conversation's submissions, one at a time and in order. None of them waits for
// the model or a tool: that is the work of a turn's own goroutine.
type thread struct {
	id       string
	engine   *engine
	journal  *journal
	outlet   *outlet
	inbox    *inbox
	workshop *workshop
	// parent and name are set for a subagent. The parent stays open as long as it does.
	parent  *thread
	name    string
	running atomic.Pointer[turn]
	// goalMu keeps the changes of the goal, and their events, in order.
	goalMu sync.Mutex
	// turnSetup is the running turn's, which may differ from the thread's.
	turnSetup atomic.Pointer[protocol.Setup]

	submissions chan func()
	closed      chan struct{}
	// These are touched only by submissions.
	turns  []*turn // the running one, then the queue
	undone []undone
	// leaving says that the thread starts no more turns of its own, and closing that the last has ended.
	leaving, closing bool
	// stalled counts the turns in a row that had a goal and called no tool.
	stalled int
}

// newThread makes a thread that is not yet equipped or open.
func (e *engine) newThread(info *protocol.Thread, opening protocol.Opening) (*thread, error) {
	id, wantsWorktree := info.ID, opening.Worktree && info.WorktreeOf == ""
	t := &thread{id: id, engine: e, journal: &journal{}, inbox: newInbox(), submissions: make(chan func()), closed: make(chan struct{})}
	t.outlet = &outlet{threadID: id, journal: t.journal, audience: newAudience(), phase: protocol.PhaseIdle}
	t.workshop = &workshop{kits: map[string]agent.Kit{}, models: map[string]model.Model{}, equip: func(ctx context.Context, info *protocol.Thread) (agent.Kit, error) {
		info.McpServers, info.WantsWorktree, wantsWorktree = opening.McpServers, wantsWorktree, false
		defer func() { info.McpServers, info.WantsWorktree = nil, false }()
		return e.equip(ctx, info, tools.Turn{ThreadID: id, Emit: t.emit, Ask: t.outlet.aside}, t.setup)
	}}
	return t, t.findParent(info)
}

func (t *thread) open(log storage.Log, state storage.State) {
	t.journal.mu.Lock()
	t.journal.log, t.journal.state = log, state
	t.journal.mu.Unlock()
	go func() {
		for open := true; open; open = !t.closing {
			(<-t.submissions)()
		}
		close(t.closed)
	}()
}

// submit waits until perform has run. It reports false if the thread is closed.
func (t *thread) submit(perform func()) bool {
	done := make(chan struct{})
	select {
	case t.submissions <- func() { perform(); close(done) }:
		<-done
		return true
	case <-t.closed:
		return false
	}
}

// emit takes the events of the thread's parts. Some are requests to the thread itself.
func (t *thread) emit(body protocol.EventBody) {
	switch body := body.(type) {
	case protocol.ThreadChanged:
		if err := t.adopt(domain.AfterPlan(t.setup(), body.Thread.Setup)); err != nil {
			t.outlet.emit(protocol.Warning{Message: err.Error()})
		}
		return
	case protocol.Notice:
		t.inbox.put(letter{message: domain.Notice(body.Text)})
	case protocol.JobsChanged:
		t.inbox.touch()
	}
	t.outlet.emit(body)
}

func (t *thread) info() protocol.Thread {
	info := t.journal.snapshot().Thread
	if info.Phase = t.outlet.current(); t.parent != nil {
		info.Setup = domain.Inherit(info.Setup, t.parent.setup())
	}
	return info
}

// setup is the one in force.
func (t *thread) setup() protocol.Setup {
	setup := t.journal.snapshot().Thread.Setup
	if running := t.turnSetup.Load(); running != nil {
		setup = *running
	}
	if t.parent != nil {
		return domain.Inherit(setup, t.parent.setup())
	}
	return setup
}

func (t *thread) gear(ctx context.Context) (gear, error) { return t.gearWith(ctx, protocol.Setup{}) }

func (t *thread) gearWith(ctx context.Context, change protocol.Setup) (gear, error) {
	info := t.journal.snapshot().Thread
	info.Setup = protocol.Amend(info.Setup, change)
	return t.workshop.gear(ctx, &info)
}

func (t *thread) amend(change func(*protocol.Thread)) error {
	err := t.journal.amend(change)
	t.outlet.emit(protocol.ThreadChanged{Thread: t.info()})
	return err
}

// change checks a change of setup, and makes it.
func (t *thread) change(ctx context.Context, change protocol.Setup) error {
	if change == (protocol.Setup{}) {
		return nil
	}
	gear, err := t.gearWith(ctx, change)
	if err != nil {
		return err
	}
	change.Cwd, change.Model = gear.Setup.Cwd, gear.Setup.Model
	defer func() { t.workshop.vacate(change.Cwd, t.setup().Cwd) }()
	return t.adopt(change)
}

// adopt makes a change of setup. A running turn takes the part that says what it may do.
func (t *thread) adopt(change protocol.Setup) error {
	if setup := t.turnSetup.Load(); setup != nil {
		next := protocol.Amend(*setup, change)
		next.Cwd, next.Model, next.Effort = setup.Cwd, setup.Model, setup.Effort
		t.turnSetup.CompareAndSwap(setup, &next)
	}
	t.touch()
	return t.amend(func(info *protocol.Thread) { info.Setup = protocol.Amend(info.Setup, change) })
}

func (t *thread) setSetup(ctx context.Context, params protocol.ThreadSetupSetParams) (protocol.ThreadResult, error) {
	err := t.change(ctx, params.Setup)
	return protocol.ThreadResult{Thread: t.info()}, err
}

func (t *thread) context(ctx context.Context, _ protocol.ThreadRef) (protocol.Context, error) {
	gear, err := t.gear(ctx)
	if err != nil {
		return protocol.Context{}, err
	}
	state := t.journal.snapshot()
	history := slices.Clip(state.History)
	for _, section := range gear.sections(prompt.Situation{Setup: gear.Setup, Unattended: t.unattended()}) {
		if news := domain.News(history, section); news != nil {
			history = append(history, news)
		}
	}
	usage := state.Thread.TokenUsage
	usage.ModelContextWindow = gear.Model.Info().ContextWindow
	return protocol.Context{Sections: domain.Sections(state.System, state.Tools, history), TokenUsage: usage}, nil
}

// unattended reports whether nobody can be asked. A subagent's questions go by way of its parent.
func (t *thread) unattended() bool {
	if t.parent != nil {
		return t.parent.unattended()
	}
	return !t.outlet.audience.attends()
}

func (t *thread) abandoned() bool {
	idle := false
	t.submit(func() { idle = len(t.turns) == 0 })
	return idle && t.outlet.audience.empty()
}

func (t *thread) close() error {
	for {
		var running *turn
		t.submit(func() {
			if t.leaving = true; len(t.turns) == 0 {
				t.closing = true
			} else {
				running = t.turns[0]
			}
		})
		if running == nil {
			return errors.Join(t.closeChildren(), t.workshop.close(), t.journal.log.Close())
		}
		running.cancel(errInterrupted)
		<-running.done
	}
}
