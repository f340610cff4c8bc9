package app

import (
	"context"
	"fmt"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
	subagent "github.com/lintel/lintel/modules/subagent/contract"
)

// Rewound is the agent.Kit's. The subagents that those turns started go and come with them, and clients hear
// that they are closed. One that still works for a workflow stays, so that it can be stopped.
func (c *Crew) Rewound(turnIDs []string, redo bool) {
	if redo {
		c.recalling.Lock()
		c.recalled = false // the log may have been read while those turns were away
		c.recalling.Unlock()
	}
	c.mu.Lock()
	members := slices.Clone(c.members)
	c.mu.Unlock()
	for _, m := range members {
		if !m.silent {
			m.await() // its turn has ended with its parent's, but may not be accounted for
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.mail = nil
	for _, m := range c.members {
		if info := m.info; info.Status != protocol.SubagentRunning && slices.Contains(turnIDs, m.origin) {
			if m.rewound = !redo; m.rewound {
				info.Status = protocol.SubagentClosed
			}
			c.Host.Emit(protocol.SubagentChanged{Agent: info})
		}
	}
}

// recall finds the subagents of a thread that was resumed: its own log names them, and theirs say the rest.
func (c *Crew) recall() error {
	c.recalling.Lock()
	defer c.recalling.Unlock()
	if c.recalled {
		return nil
	}
	client := c.Connect()
	defer client.Close()
	read := func(id string) (protocol.Thread, error) {
		result, err := protocol.Call(context.Background(), client, protocol.ThreadRead, protocol.ThreadReadParams{ThreadID: id, IncludeTurns: true})
		return result.Thread, err
	}
	parent, err := read(c.Thread.ID)
	if err != nil {
		return fmt.Errorf("find the earlier subagents: %w", err)
	}
	var ids []string
	closed, origins := map[string]bool{}, map[string]string{}
	for _, turn := range parent.Turns {
		for _, item := range turn.Items {
			call, ok := item.Body.(protocol.SubagentCall)
			if !ok || call.SenderThreadID != c.Thread.ID {
				continue
			}
			for id, state := range call.AgentsStates {
				if closed[id] = state.Status == protocol.SubagentClosed; call.Tool == "spawnAgent" {
					ids, origins[id] = append(ids, id), turn.ID
				}
			}
		}
	}
	for _, id := range ids {
		child, err := read(id)
		if err != nil || child.Agent == nil {
			continue // the user may have deleted it
		}
		m := c.memberOf(child)
		if m.origin = origins[id]; closed[id] {
			m.info.Status = protocol.SubagentClosed
		}
		c.mu.Lock()
		if c.named(id) == nil {
			c.members = append(c.members, m)
		}
		c.mu.Unlock()
	}
	c.recalled = true
	return nil
}

func (c *Crew) memberOf(child protocol.Thread) *member {
	m := &member{crew: c, task: subagent.Task{Role: child.Agent.Role, Module: child.Agent.Module, Worktree: child.WorktreeOf != ""}}
	m.info = protocol.Subagent{ID: child.ID, Assignment: *child.Agent, Task: child.Preview, Usage: child.TokenUsage.Total}
	if m.task.Worktree {
		m.info.Worktree = child.Cwd
	}
	var turn protocol.Turn
	if len(child.Turns) > 0 {
		turn = child.Turns[len(child.Turns)-1]
	}
	last := ""
	for _, item := range slices.Backward(turn.Items) {
		if message, ok := item.Body.(protocol.AgentMessage); ok && !message.Abandoned {
			last = message.Text
			break
		}
	}
	m.info.SubagentState = ending(turn, last)
	return m
}
