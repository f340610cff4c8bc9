package domain

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	governance "github.com/lintel/lintel/modules/governance/contract"
	permission "github.com/lintel/lintel/modules/permission/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// Bounds are the limits of a subagent besides its parent's mode. The zero Bounds are those of a thread that
// has no parent.
type Bounds struct {
	Depth int
	// Roles are its own and those of the subagents above it. Each must allow a tool.
	Roles    []Role
	ReadOnly bool
	// Module has an ID if it may write only there. Its folders are those in the agent's own working folder.
	Module governance.Module
}

// Narrow gives the bounds of a child, which are never wider. The module may be the zero one.
func (b Bounds) Narrow(role Role, module governance.Module) (Bounds, error) {
	if b.Module.ID == "" {
		b.Module = module
	} else if module.ID != "" && module.ID != b.Module.ID {
		return b, fmt.Errorf("you may write only the module %s, and so may your subagents", b.Module.ID)
	}
	b.Depth, b.Roles = b.Depth+1, append(slices.Clip(b.Roles), role)
	b.ReadOnly = b.ReadOnly || role.ReadOnly
	return b, nil
}

// Moved gives the bounds for a copy of the working folder.
func (b Bounds) Moved(from, to string) Bounds {
	move := func(dirs []string) (moved []string) {
		for _, dir := range dirs {
			rest, _ := filepath.Rel(from, dir) // both are absolute, and in one repository
			moved = append(moved, filepath.Join(to, rest))
		}
		return moved
	}
	b.Module.Roots, b.Module.Nested = move(b.Module.Roots), move(b.Module.Nested)
	return b
}

// Keep reports whether a subagent gets a tool.
func (b Bounds) Keep(tool tools.Tool) bool {
	switch {
	case tool.Heirs == tools.Nobody || b.ReadOnly && !tool.ReadOnly && tool.Heirs == tools.Writers:
		return false
	case tool.Heirs == tools.Everyone:
		return true
	}
	return !slices.ContainsFunc(b.Roles, func(role Role) bool { return !role.Allows(tool.Name) })
}

// Confine holds a judge to the bounds, whatever the mode, a rule or a person would allow.
func (b Bounds) Confine(judge permission.Judge) permission.Judge {
	switch {
	case b.ReadOnly:
		return confined{judge, protocol.SandboxReadOnly, "this subagent may only read"}
	case b.Module.ID != "":
		return confined{judge, protocol.SandboxWorkspaceWrite, "this subagent may write only the module " + b.Module.ID}
	}
	return judge
}

type confined struct {
	permission.Judge
	level  protocol.SandboxMode
	reason string
}

func (c confined) Decide(setup protocol.Setup, action permission.Action) permission.Decision {
	unconfined := setup.Sandbox == protocol.SandboxFullAccess || setup.Sandbox == "" && setup.Mode == protocol.ModeYolo
	if unconfined {
		setup.Sandbox = protocol.SandboxWorkspaceWrite
	}
	decision, reading := c.Judge.Decide(setup, action), c.level == protocol.SandboxReadOnly
	escapes := action.Command != "" && decision.Sandbox == protocol.SandboxFullAccess && !decision.ReadOnly
	if escapes && action.Unconfined != "" {
		return permission.Decision{Verdict: permission.Deny, Reason: c.reason + ", and there is no sandbox here to hold a command to that: " + action.Unconfined}
	}
	if escapes || action.Beyond != "" || action.Tool != "" && !action.Harmless || reading && len(action.Writes) > 0 {
		return permission.Decision{Verdict: permission.Deny, Reason: c.reason}
	}
	if reading && decision.Sandbox == protocol.SandboxWorkspaceWrite {
		decision.Sandbox, decision.ReadOnly = protocol.SandboxReadOnly, true
	}
	return decision
}

// Reads reports whether a subagent only reads in this mode. It cannot end plan mode.
func (b Bounds) Reads(mode protocol.Mode) bool {
	return b.ReadOnly || b.Depth > 0 && mode == protocol.ModePlan
}

// Briefing is what a subagent is told of its place.
func (b Bounds) Briefing(name string, worktree bool) string {
	parts := []string{fmt.Sprintf("You are the subagent %q. Another agent gives you a task, and sees nothing of your work but your last message, so make that complete and brief.", name)}
	switch {
	case b.ReadOnly: // the environment's section says so
	case worktree:
		parts = append(parts, "Your working folder is a copy of the repository that is yours alone. Change files only there; they are merged back later, with no commit needed.")
	default:
		parts = append(parts, "Other agents may be changing this folder at the same time. Leave their changes as they are.")
	}
	if b.Module.ID != "" && !b.ReadOnly {
		parts = append(parts, fmt.Sprintf("You work on the module %s, and neither edits nor commands can write elsewhere. If another module must change, say so in your answer.", b.Module.ID))
	}
	if b.Module.ID != "" {
		parts = append(parts, b.Module.Context)
	}
	parts = append(parts, b.Roles[len(b.Roles)-1].Instructions)
	return strings.TrimSpace(strings.Join(parts, "\n\n"))
}
