// Package app runs the subagents of one thread, as a client of its engine.
package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/lintel/lintel/contracts/protocol"
	governance "github.com/lintel/lintel/modules/governance/contract"
	subagent "github.com/lintel/lintel/modules/subagent/contract"
	"github.com/lintel/lintel/modules/subagent/domain"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// Ground is what a crew works with.
type Ground struct {
	subagent.Settings
	// Thread is the parent, as it was opened, and Bounds are its own.
	Thread  protocol.Thread
	Bounds  domain.Bounds
	Host    tools.Turn
	Current func() protocol.Setup
	Connect func() protocol.Client
	// Announce returns the context in which to open a subagent's thread, so that its parts get their Post.
	Announce func(context.Context, *Post) context.Context
	Roles    func() []domain.Role
	Module   func(ctx context.Context, name string) (governance.Module, error)
	// Worktree reads that of a thread. One that had no changes is gone, with CodeNotFound.
	Worktree func(ctx context.Context, threadID string) (protocol.Worktree, error)
}

// Crew is the subagents of one thread. It is safe for concurrent use.
type Crew struct {
	Ground
	slots   chan struct{}
	working sync.WaitGroup
	// recalling guards recalled, which says that no subagent in the thread's log is missing from members.
	recalling sync.Mutex
	recalled  bool

	mu      sync.Mutex
	members []*member
	mail    []string
	// changed is closed, and replaced, whenever there is mail or a member's status moves.
	changed chan struct{}
	warned  map[string]bool
	closed  bool
}

// NewCrew does no work until a subagent is needed.
func NewCrew(g Ground) *Crew {
	g.MaxSubagents, g.MaxSubagentDepth = cmp.Or(g.MaxSubagents, new(subagent.DefaultMax)), cmp.Or(g.MaxSubagentDepth, new(subagent.DefaultDepth))
	g.Roles = sync.OnceValue(g.Roles)
	c := &Crew{Ground: g, slots: make(chan struct{}, max(*g.MaxSubagents, 1)), changed: make(chan struct{}), warned: map[string]bool{}}
	c.recalled = g.Thread.TokenUsage.Total == (protocol.Usage{}) && g.Thread.Preview == "" // it is new
	return c
}

// Run is a subagent.Run.
func (c *Crew) Run(ctx context.Context, turn tools.Turn, task subagent.Task) (subagent.Answer, error) {
	m, err := c.hire(ctx, task, true)
	if err != nil {
		return subagent.Answer{}, err
	}
	select {
	case c.slots <- struct{}{}:
		err = m.begin(ctx, turn, task.Prompt, task.OutputSchema)
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		c.dismiss(m)
		return subagent.Answer{}, err
	}
	defer context.AfterFunc(ctx, m.interrupt)()
	m.await()
	c.mu.Lock()
	info, unmerged := m.info, m.unmerged
	c.mu.Unlock()
	if err := m.leave(); err != nil {
		return subagent.Answer{}, err
	}
	answer := subagent.Answer{ThreadID: info.ID, Unmerged: unmerged}
	switch info.Status {
	case protocol.SubagentCompleted:
		answer.Text = info.Message
		return answer, nil
	case protocol.SubagentErrored:
		return answer, fmt.Errorf("the subagent %s failed: %s", info.Name, info.Message)
	}
	return answer, fmt.Errorf("the subagent %s was interrupted", info.Name)
}

// spawn starts a subagent for the model, which is told to wait rather than made to.
func (c *Crew) spawn(ctx context.Context, turn tools.Turn, task subagent.Task) (*member, error) {
	m, err := c.hire(ctx, task, false)
	if err != nil {
		return nil, err
	}
	if err = c.reserve(); err == nil {
		err = m.begin(ctx, turn, task.Prompt, task.OutputSchema)
	}
	if err != nil {
		c.dismiss(m)
	}
	return m, err
}

func (c *Crew) reserve() error {
	select {
	case c.slots <- struct{}{}:
		return nil
	default:
		return fmt.Errorf("%d subagents are at work, which is all that max_subagents allows; call wait_agent first", cap(c.slots))
	}
}

// hire checks a task, and takes a name for it. The model hears nothing of a silent member.
func (c *Crew) hire(ctx context.Context, task subagent.Task, silent bool) (*member, error) {
	if c.Bounds.Depth >= max(*c.MaxSubagentDepth, 1) {
		return nil, errors.New("max_subagent_depth allows no subagents here")
	}
	name := cmp.Or(strings.TrimSpace(task.Name), task.Role, "agent")
	if len(name) > 80 || strings.ContainsFunc(name, func(r rune) bool { return r < ' ' }) {
		return nil, errors.New("a subagent's name is one line of at most 80 bytes")
	}
	m := &member{crew: c, task: task, silent: silent}
	m.info.Status, m.info.Role = protocol.SubagentPending, task.Role
	if err := cmp.Or(c.recall(), m.bind(ctx)); err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	m.info.Name = name
	for n := len(c.members) + 1; c.named(m.info.Name) != nil; n++ {
		if !silent {
			return nil, fmt.Errorf("there is a subagent %q already; give it more work with followup_task, or choose another name", name)
		}
		m.info.Name = fmt.Sprintf("%s-%d", name, n)
	}
	c.members = append(c.members, m)
	return m, nil
}

// dismiss forgets a member that never got to work.
func (c *Crew) dismiss(m *member) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.members = slices.DeleteFunc(c.members, func(other *member) bool { return other == m })
	c.wake()
}

func (c *Crew) role(name string) (domain.Role, error) {
	if name == "" || name == "default" {
		return domain.Role{}, nil
	}
	var names []string
	for _, role := range c.Roles() {
		if strings.EqualFold(role.Name, name) || role.Plugin != "" && strings.EqualFold(role.Plugin+":"+role.Name, name) {
			return role, nil
		}
		names = append(names, role.Name)
	}
	return domain.Role{}, protocol.Errorf(protocol.CodeNotFound, "there is no role %q; the roles are %s", name, strings.Join(names, ", "))
}

// named needs the mutex.
func (c *Crew) named(name string) *member {
	if i := slices.IndexFunc(c.members, func(m *member) bool { return name != "" && !m.rewound && (m.info.Name == name || m.info.ID == name) }); i >= 0 {
		return c.members[i]
	}
	return nil
}

func (c *Crew) find(name string) (*member, error) {
	if err := c.recall(); err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if m := c.named(name); m != nil {
		return m, nil
	}
	return nil, protocol.Errorf(protocol.CodeNotFound, "there is no subagent %q", name)
}

func (c *Crew) list() ([]protocol.Subagent, error) {
	err := c.recall()
	c.mu.Lock()
	defer c.mu.Unlock()
	all := []protocol.Subagent{}
	for _, m := range c.members {
		if m.info.ID != "" && !m.rewound {
			all = append(all, m.info)
		}
	}
	return all, err
}

// Idle gives the thread's id of a subagent that is not at work. A name that none has is returned as it is.
func (c *Crew) Idle(name string) (string, error) {
	m, err := c.find(name)
	if err != nil {
		return name, nil
	}
	if info := m.state(); info.Status != protocol.SubagentRunning {
		return info.ID, nil
	}
	return "", fmt.Errorf("%s is still at work; call wait_agent first", name)
}

// HasJobs reports whether a command of a subagent in the parent's folder is running.
func (c *Crew) HasJobs() bool {
	c.mu.Lock()
	var checks []func() bool
	for _, m := range c.members {
		if m.hasJobs != nil && !m.task.Worktree {
			checks = append(checks, m.hasJobs)
		}
	}
	c.mu.Unlock()
	return slices.ContainsFunc(checks, func(check func() bool) bool { return check() })
}

// Close ends every subagent.
func (c *Crew) Close() (err error) {
	c.mu.Lock()
	c.closed = true
	members := slices.Clone(c.members)
	c.mu.Unlock()
	for _, m := range members {
		m.interrupt()
	}
	c.working.Wait()
	for _, m := range members {
		err = errors.Join(err, m.leave())
	}
	return err
}
