package domain

import "github.com/lintel/lintel/contracts/protocol"

// Descend makes a new thread, or a new fork, what a descent says. A subagent starts with nothing spent,
// no goal and no worktree, since those of a fork are its parent's.
func Descend(info *protocol.Thread, descent protocol.Descent) {
	info.ParentThreadID, info.Agent = descent.ParentThreadID, nil
	if info.Goal != nil {
		info.Goal = new(*info.Goal)
		info.Goal.ThreadID = info.ID
	}
	if descent.ParentThreadID == "" {
		return
	}
	if info.Agent = descent.Agent; info.Agent == nil {
		info.Agent = &protocol.Assignment{}
	}
	info.Name, info.Preview, info.WorktreeOf = info.Agent.Name, "", ""
	info.Goal, info.TokenUsage.Total = nil, protocol.Usage{}
}

// Inherit gives a subagent's setup the authority of its parent's.
func Inherit(setup, parent protocol.Setup) protocol.Setup {
	parent.Cwd, parent.Model, parent.Effort = setup.Cwd, setup.Model, setup.Effort
	return parent
}
