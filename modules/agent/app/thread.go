package app

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/lintel/lintel/contracts/protocol"
	agent "github.com/lintel/lintel/modules/agent/contract"
	"github.com/lintel/lintel/modules/agent/domain"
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
	// turnSetup is the running turn's, which may differ from the thread's.
	turnSetup atomic.Pointer[protocol.Setup]

	submissions chan func()
	closed      chan struct{}
	// These are touched only by submissions.
	turns   []*turn // the running one, then the queue
	undone  []undone
	closing bool
}

func newThread(e *engine, id string, servers map[string]protocol.McpServer) *thread {
	t := &thread{id: id, engine: e, journal: &journal{}, inbox: &inbox{}, submissions: make(chan func()), closed: make(chan struct{})}
	t.outlet = &outlet{threadID: id, journal: t.journal, audience: newAudience(), phase: protocol.PhaseIdle}
	t.workshop = &workshop{equip: func(ctx context.Context, info *protocol.Thread) (agent.Kit, error) {
		info.McpServers = servers
		defer func() { info.McpServers = nil }()
		return e.equip(ctx, info, tools.Turn{ThreadID: id, Emit: t.emit, Ask: t.outlet.aside}, t.setup)
	}}
	return t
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
		if err := t.adopt(body.Thread.Setup); err != nil {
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
	info.Phase = t.outlet.current()
	return info
}

// setup is the one in force.
func (t *thread) setup() protocol.Setup {
	if setup := t.turnSetup.Load(); setup != nil {
		return *setup
	}
	return t.journal.snapshot().Thread.Setup
}

func (t *thread) gear(ctx context.Context) (gear, error) { return t.gearWith(ctx, protocol.Setup{}) }

func (t *thread) gearWith(ctx context.Context, change protocol.Setup) (gear, error) {
	info := t.journal.snapshot().Thread
	info.Setup = protocol.Amend(info.Setup, change)
	return t.workshop.gear(ctx, info)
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
	return t.adopt(change)
}

// adopt makes a change of setup. A running turn takes the part that says what it may do.
func (t *thread) adopt(change protocol.Setup) error {
	if setup := t.turnSetup.Load(); setup != nil {
		next := protocol.Amend(*setup, protocol.Setup{Mode: change.Mode, Sandbox: change.Sandbox, ApprovalPolicy: change.ApprovalPolicy})
		t.turnSetup.CompareAndSwap(setup, &next)
	}
	t.inbox.touch()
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
	for _, section := range gear.sections(prompt.Situation{Setup: gear.Setup}) {
		if news := domain.News(history, section); news != nil {
			history = append(history, news)
		}
	}
	usage := state.Thread.TokenUsage
	usage.ModelContextWindow = gear.Model.Info().ContextWindow
	return protocol.Context{Sections: domain.Sections(state.System, state.Tools, history), TokenUsage: usage}, nil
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
			if len(t.turns) == 0 {
				t.closing = true
			} else {
				running = t.turns[0]
			}
		})
		if running == nil {
			return errors.Join(t.workshop.close(), t.journal.log.Close())
		}
		running.cancel(errInterrupted)
		<-running.done
	}
}
