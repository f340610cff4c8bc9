package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/lintel/lintel/contracts/protocol"
	governance "github.com/lintel/lintel/modules/governance/contract"
	subagent "github.com/lintel/lintel/modules/subagent/contract"
	"github.com/lintel/lintel/modules/subagent/domain"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// member is one subagent. Its thread is open only while it works, unless that cannot be stored.
type member struct {
	crew   *Crew
	silent bool
	// orders is held while it is given work, or closed.
	orders sync.Mutex

	// The crew's mutex guards the rest.
	task     subagent.Task
	bounds   *domain.Bounds
	info     protocol.Subagent
	origin   string // the parent's turn that started it
	rewound  bool   // whether that turn has been taken back
	client   protocol.Client
	turnID   string
	hostTurn string        // the parent's turn of which its own is a part
	done     chan struct{} // closed when its last turn has been accounted for
	held     []string      // messages for its next turn
	reply    chan string   // set while it waits for an answer
	unmerged []string
	hasJobs  func() bool
}

func (m *member) state() protocol.Subagent {
	m.crew.mu.Lock()
	defer m.crew.mu.Unlock()
	return m.info
}

// update changes a member under the mutex, and tells the parent's clients.
func (m *member) update(change func()) {
	m.crew.mu.Lock()
	defer m.crew.mu.Unlock()
	change()
	m.crew.Host.Emit(protocol.SubagentChanged{Agent: m.info})
	m.crew.wake()
}

// bind works out the bounds from the role and the module as they now are.
func (m *member) bind(ctx context.Context) error {
	c := m.crew
	role, err := c.role(m.task.Role)
	if err != nil {
		return err
	}
	var module governance.Module
	if m.task.Module != "" {
		if module, err = c.Module(ctx, m.task.Module); err != nil {
			return err
		}
		if len(module.Roots) == 0 {
			return protocol.Errorf(protocol.CodeInvalid, "%q is in no module of the architecture policy", m.task.Module)
		}
	}
	bounds, err := c.Bounds.Narrow(role, module)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	m.bounds, m.info.Module, m.task.Model = &bounds, bounds.Module.ID, cmp.Or(m.task.Model, role.Model)
	if m.info.ID == "" { // one that cannot write needs no copy, and making one writes to the repository
		m.task.Worktree = (m.task.Worktree || role.Worktree) && !bounds.ReadOnly && c.Current().Mode != protocol.ModePlan
	}
	return nil
}

// open starts, forks or resumes the member's thread.
func (m *member) open(ctx context.Context, client protocol.Client) (protocol.ThreadResult, error) {
	c, info := m.crew, m.state()
	if m.bounds == nil {
		if err := m.bind(ctx); err != nil {
			return protocol.ThreadResult{}, err
		}
	}
	ctx = c.Announce(ctx, &Post{m})
	opening := protocol.Opening{AddDirs: append([]string{}, c.Thread.AddDirs...), McpServers: c.Thread.McpServers, Unattended: true, ExcludeTurns: true}
	if opening.Cwd = c.Thread.Cwd; info.ID != "" {
		return protocol.Call(ctx, client, protocol.ThreadResume, protocol.ThreadResumeParams{ThreadID: info.ID, Opening: opening})
	}
	now, role := c.Current(), m.bounds.Roles[len(m.bounds.Roles)-1]
	opening.Model, opening.Effort, opening.Worktree = cmp.Or(m.task.Model, now.Model), cmp.Or(role.Effort, now.Effort), m.task.Worktree
	descent := protocol.Descent{ParentThreadID: c.Thread.ID, Agent: &info.Assignment}
	if m.task.Fork {
		return protocol.Call(ctx, client, protocol.ThreadFork, protocol.ThreadForkParams{ThreadID: c.Thread.ID, Opening: opening, Descent: descent})
	}
	return protocol.Call(ctx, client, protocol.ThreadStart, protocol.ThreadStartParams{Opening: opening, Descent: descent, Ephemeral: c.Thread.Ephemeral})
}

// begin starts a turn of an idle member. The caller has taken a slot, which is given back when it ends.
func (m *member) begin(ctx context.Context, turn tools.Turn, prompt string, schema protocol.JSON) (err error) {
	c := m.crew
	c.mu.Lock()
	client, closed, id := m.client, c.closed, m.info.ID
	params := protocol.TurnStartParams{OutputSchema: schema, TraceID: turn.TraceID, ParentTurnID: turn.ID}
	params.Input = text(strings.Join(append(slices.Clone(m.held), prompt), "\n\n"))
	if m.hostTurn = turn.ID; !closed {
		c.working.Add(1)
	}
	c.mu.Unlock()
	if closed {
		<-c.slots
		return errors.New("the thread is closing")
	}
	defer func() {
		if err != nil {
			<-c.slots
			c.working.Done()
		}
	}()
	if strings.TrimSpace(prompt) == "" {
		return errors.New("the subagent's task is empty")
	}

	fresh, worktree := client == nil, m.state().Worktree
	if fresh {
		client = c.Connect()
		opened, err := m.open(ctx, client)
		if err != nil {
			return errors.Join(err, client.Close())
		}
		if id = opened.Thread.ID; m.task.Worktree {
			worktree = opened.Thread.Cwd
		}
	}
	params.ThreadID = id
	started, err := protocol.Call(ctx, client, protocol.TurnStart, params)
	if errors.Is(err, protocol.CodeConflict) && m.silent && ctx.Err() == nil {
		// The work has outlived the turn that asked for it.
		c.mu.Lock()
		m.hostTurn, params.ParentTurnID = "", ""
		c.mu.Unlock()
		started, err = protocol.Call(ctx, client, protocol.TurnStart, params)
	}
	if err != nil && fresh {
		err = errors.Join(err, client.Close())
	}
	if err != nil {
		return err
	}
	done := make(chan struct{})
	m.update(func() {
		m.client, m.turnID, m.done, m.held, closed = client, started.Turn.ID, done, nil, c.closed
		if m.info.ID == "" {
			m.origin = turn.ID
		}
		m.info.ID, m.info.Worktree, m.info.Task = id, worktree, line(prompt)
		m.info.SubagentState = protocol.SubagentState{Status: protocol.SubagentRunning}
	})
	go func() {
		defer c.working.Done()
		defer close(done)
		m.conclude(m.follow(client, started.Turn.ID))
	}()
	if closed {
		m.interrupt()
	}
	return nil
}

// steer reports whether the member's running turn took a message.
func (m *member) steer(ctx context.Context, message string) bool {
	m.crew.mu.Lock()
	client, reply := m.client, m.reply
	params := protocol.TurnSteerParams{ThreadID: m.info.ID, ExpectedTurnID: m.turnID, Input: text(message)}
	m.reply = nil
	m.crew.mu.Unlock()
	if reply != nil {
		reply <- message
		return true
	}
	if client == nil {
		return false
	}
	_, err := protocol.Call(ctx, client, protocol.TurnSteer, params)
	return err == nil
}

func (m *member) interrupt() {
	m.crew.mu.Lock()
	client, params := m.client, protocol.TurnInterruptParams{ThreadID: m.info.ID, TurnID: m.turnID}
	m.crew.mu.Unlock()
	if client != nil {
		_, _ = protocol.Call(context.Background(), client, protocol.TurnInterrupt, params) // it fails only if the turn is over
	}
}

// await returns once the member's last turn has ended.
func (m *member) await() {
	m.crew.mu.Lock()
	done := m.done
	m.crew.mu.Unlock()
	if done != nil {
		<-done
	}
}

// leave closes the thread of an idle member, with its processes and its own subagents.
func (m *member) leave() error {
	m.crew.mu.Lock()
	client := m.client
	m.client, m.hasJobs = nil, nil
	m.crew.mu.Unlock()
	if client == nil {
		return nil
	}
	return client.Close()
}

func (m *member) close() error {
	m.orders.Lock()
	defer m.orders.Unlock()
	m.interrupt()
	m.await()
	defer m.update(func() { m.info.Status = protocol.SubagentClosed })
	return m.leave()
}

func text(message string) []protocol.Input {
	return []protocol.Input{{Type: protocol.InputText, Text: message}}
}
