// Package plugins is how bundles of skills, commands, roles, hooks and servers are fetched, pinned and read.
package plugins

import "strings"

// Plugin is an installed plugin whose files are those that the user agreed to. Its paths are absolute.
type Plugin struct {
	Name, Version, Description string
	// Root holds its files. Data is for what it keeps between runs, and may not exist yet.
	Root, Data string
	// Skills are skills or folders of them, Commands are Markdown files or folders of them, and Roles are folders.
	Skills, Commands, Roles []string
	// Hooks are JSON objects from event names to matcher groups. They get Environment, and are not substituted.
	Hooks [][]byte
	// Servers is nil, or JSON of the form {"mcpServers": {...}} with Variables filled in.
	Servers []byte
	// Ignored names the kinds of part that Lintel has no use for, and the parts that are missing.
	Ignored []string
}

// Environment gives the plugin's places as NAME=value, under Claude Code's names and Codex's.
func (p Plugin) Environment() []string {
	return []string{"CLAUDE_PLUGIN_ROOT=" + p.Root, "PLUGIN_ROOT=" + p.Root, "CLAUDE_PLUGIN_DATA=" + p.Data, "PLUGIN_DATA=" + p.Data}
}

// Variables replaces ${NAME} for each variable of Environment.
func (p Plugin) Variables() *strings.Replacer {
	var pairs []string
	for _, variable := range p.Environment() {
		name, value, _ := strings.Cut(variable, "=")
		pairs = append(pairs, "${"+name+"}", value)
	}
	return strings.NewReplacer(pairs...)
}
