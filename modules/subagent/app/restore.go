package app

import (
	"context"
	"fmt"
	"slices"

	"github.com/lintel/lintel/contracts/protocol"
	subagent "github.com/lintel/lintel/modules/subagent/contract"
)

// restore finds the subagents of a thread that was resumed: its own log names them, and theirs say the rest.
func (c *Crew) restore() error {
	if c.Thread.TokenUsage.Total == (protocol.Usage{}) && c.Thread.Preview == "" {
		return nil // it is new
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
	closed := map[string]bool{}
	for _, turn := range parent.Turns {
		for _, item := range turn.Items {
			call, ok := item.Body.(protocol.SubagentCall)
			if !ok || call.SenderThreadID != c.Thread.ID {
				continue
			}
			for id, state := range call.AgentsStates {
				if closed[id] = state.Status == protocol.SubagentClosed; call.Tool == "spawnAgent" {
					ids = append(ids, id)
				}
			}
		}
	}
	for _, id := range ids {
		child, err := read(id)
		if err != nil || child.Agent == nil {
			continue // the user may have deleted it
		}
		m := c.recalled(child)
		if closed[id] {
			m.info.Status = protocol.SubagentClosed
		}
		c.mu.Lock()
		c.members = append(c.members, m)
		c.mu.Unlock()
	}
	return nil
}

func (c *Crew) recalled(child protocol.Thread) *member {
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
