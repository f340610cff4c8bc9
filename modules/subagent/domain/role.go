// Package domain holds what a subagent is and may do: roles, and the bounds that pass from parent to child.
package domain

import (
	"cmp"
	_ "embed"
	"path"
	"slices"
	"strings"

	subagent "github.com/lintel/lintel/modules/subagent/contract"
)

var (
	//go:embed explorer.md
	explorer string
	//go:embed reviewer.md
	reviewer string
)

// Role is a kind of subagent.
type Role struct {
	Name, Description, Instructions string
	// Plugin is the one that brings it, if any.
	Plugin string
	// Model is provider/model, or empty for the parent's.
	Model, Effort      string
	ReadOnly, Worktree bool
	// Tools, unless nil, are all that it may use, and Denied those that it may not.
	Tools, Denied []string
}

// Builtin lists the roles that need no file.
func Builtin() []Role {
	return []Role{
		{Name: subagent.Explorer, Description: "Answers a question about the code. Only reads.", Instructions: explorer, ReadOnly: true},
		{Name: subagent.Reviewer, Description: "Finds the faults in a change. Only reads.", Instructions: reviewer, ReadOnly: true},
	}
}

// NewRole reads a file in Claude Code's agent format, given its front matter under lower-case keys.
func NewRole(fileName string, fields map[string]string, body string) Role {
	word := func(key string) string {
		value, _, _ := strings.Cut(fields[key], " #")
		return strings.TrimSpace(value)
	}
	role := Role{
		Name: cmp.Or(word("name"), fileName), Description: fields["description"], Instructions: body, Effort: word("effort"),
		ReadOnly: word("permissionmode") == "plan", Worktree: word("isolation") == "worktree",
	}
	if model := word("model"); strings.Contains(model, "/") { // inherit, and aliases such as sonnet, name no provider
		role.Model = model
	}
	for _, name := range toolNames(word("disallowedtools")) {
		name, _, _ = strings.Cut(name, "(")
		role.Denied = append(role.Denied, name)
	}
	// An entry such as Bash(git diff:*) matches no tool, since to grant all of Bash would be more than it says.
	if listed := word("tools"); listed != "" && !slices.Contains(toolNames(listed), "*") {
		role.Tools = append([]string{}, toolNames(listed)...)
	}
	return role
}

// toolNames reads a list with commas, with spaces or in either of YAML's forms.
func toolNames(list string) []string {
	depth := 0
	names := strings.FieldsFunc(list, func(r rune) bool {
		switch r {
		case '(':
			depth++
		case ')':
			depth--
		}
		return depth == 0 && strings.ContainsRune(" \t,[]\"'", r)
	})
	return slices.DeleteFunc(names, func(name string) bool { return name == "-" })
}

// Allows reports whether the role may use a tool.
func (r Role) Allows(tool string) bool {
	covers := func(name string) bool {
		fits, _ := path.Match(name, tool) // a malformed pattern names nothing
		return fits || strings.HasPrefix(name, "mcp__") && strings.HasPrefix(tool, strings.TrimSuffix(name, "__")+"__") ||
			slices.Contains(strings.Fields(ownNames(name)), tool)
	}
	return (r.Tools == nil || slices.ContainsFunc(r.Tools, covers)) && !slices.ContainsFunc(r.Denied, covers)
}

// ownNames gives Lintel's tools for one of Claude Code's.
func ownNames(name string) string {
	switch strings.ToLower(name) {
	case "read":
		return "read_file"
	case "grep":
		return "grep"
	case "glob", "ls":
		return "glob"
	case "bash":
		return "exec_command write_stdin"
	case "edit", "multiedit", "write":
		return "apply_patch edit_file write_file"
	case "webfetch":
		return "web_fetch"
	case "todowrite":
		return "update_plan"
	case "askuserquestion":
		return "request_user_input"
	case "skill":
		return "skill"
	case "task", "agent":
		return "spawn_agent send_message followup_task wait_agent interrupt_agent resume_agent close_agent list_agents merge_worktree"
	}
	return ""
}
