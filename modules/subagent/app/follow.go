package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
)

// maxLetter bounds the part of one subagent's message that its parent gets, in bytes.
const maxLetter = 32 << 10

// follow shows a member's turn to its parent's clients, and returns it with its last message.
func (m *member) follow(client protocol.Client, turnID string) (turn protocol.Turn, last string) {
	for {
		event, err := client.Next(context.Background())
		if err != nil {
			return protocol.Turn{Status: protocol.TurnFailed, Error: &protocol.Error{Code: protocol.CodeFailed, Message: err.Error()}}, last
		}
		switch body := event.Body.(type) {
		case protocol.ItemStarted:
			if doing := activity(body.Item.Body); doing != "" {
				m.update(func() { m.info.Activity = line(doing) })
			}
		case protocol.ItemCompleted:
			if message, ok := body.Item.Body.(protocol.AgentMessage); ok && !message.Abandoned {
				last = message.Text
			}
		case protocol.UsageUpdated:
			m.crew.mu.Lock()
			m.info.Usage = body.TokenUsage.Total
			m.crew.mu.Unlock()
		case protocol.Warning:
			m.warn(body.Message)
		case protocol.TurnCompleted:
			if event.TurnID == turnID {
				return body.Turn, last
			}
		}
	}
}

// warn passes a warning on once, though each subagent may have cause for it.
func (m *member) warn(message string) {
	c := m.crew
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.warned[message] {
		c.warned[message] = true
		c.Host.Emit(protocol.Warning{Message: m.info.Name + ": " + message})
	}
}

// conclude accounts for a turn that has ended.
func (m *member) conclude(turn protocol.Turn, last string) {
	c, info := m.crew, m.state()
	if !c.Thread.Ephemeral {
		if err := m.leave(); err != nil {
			m.warn(err.Error())
		}
	}
	state := ending(turn, last)
	news := fmt.Sprintf("Subagent %s has ended (%s):\n%s", info.Name, state.Status, plaintext.Clip(state.Message, maxLetter))
	if turn.Architecture != nil {
		for _, v := range turn.Architecture.Violations[:min(len(turn.Architecture.Violations), 20)] {
			news += "\nIt left this violation: " + v.String()
		}
	}
	var unmerged []string
	if info.Worktree != "" {
		found, err := c.Worktree(context.Background(), info.ID)
		if unmerged = found.Files; err != nil && !errors.Is(err, protocol.CodeNotFound) {
			news += "\nIts worktree cannot be read: " + err.Error()
		} else if len(unmerged) > 0 {
			news += fmt.Sprintf("\nIts changes are only in its worktree until you call the tool merge_worktree with {\"name\":%q}: %s", info.Name, plaintext.Clip(strings.Join(unmerged, ", "), 2000))
		}
	}
	<-c.slots
	m.update(func() {
		if m.info.SubagentState, m.info.Activity, m.unmerged = state, "", unmerged; !m.silent {
			c.mail = append(c.mail, news)
		}
	})
}

func ending(turn protocol.Turn, last string) protocol.SubagentState {
	switch {
	case turn.Error != nil:
		return protocol.SubagentState{Status: protocol.SubagentErrored, Message: turn.Error.Message}
	case turn.Status == protocol.TurnDone:
		return protocol.SubagentState{Status: protocol.SubagentCompleted, Message: last}
	}
	return protocol.SubagentState{Status: protocol.SubagentInterrupted, Message: last}
}

func activity(item protocol.ItemBody) string {
	switch item := item.(type) {
	case protocol.CommandExecution:
		return "$ " + item.Command
	case protocol.FileChange:
		text := "edit"
		for _, change := range item.Changes {
			text += " " + filepath.Base(change.Path)
		}
		return text
	case protocol.ToolUse:
		return item.Verb + " " + item.Subject
	case protocol.SubagentCall:
		return item.Tool + " " + strings.Join(item.Names, " ")
	}
	return ""
}

// line is the start of a text, on one line.
func line(text string) string { return strings.Join(strings.Fields(plaintext.Clip(text, 200)), " ") }
