//go:build linux

package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
)

func TestSlashCommandsAndPluginParts(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	s := newSession(t, protocol.ModeAuto)
	s.write(".lintel/commands/git/fix.md", "\ufeff---\r\ndescription: Fix: an issue\r\nargument-hint: [id] [why]\r\n---\r\nFix $1 ($2) for $5. All: $ARGUMENTS")
	s.write("kit/commands/ship.md", "Run ${CLAUDE_PLUGIN_ROOT}/ship")
	s.write("kit/commands/zero.md", "$1 after $0, $ARGUMENTS[0]")
	s.write("kit/agents/critic.md", "Criticise.")
	s.write("kit/.mcp.json", `{"mcpServers": {"a": {"command": "${PLUGIN_ROOT}/a", "args": ["${OTHER}"]}}}`)
	lintel := func(args ...string) {
		root := rootCommand()
		root.SetArgs(append(args, "--yes", "-C", s.dir))
		must(t, root.Execute())
	}
	lintel("plugin", "install", "kit")
	if list := call(s, protocol.SlashCommandList, protocol.Place{}).Data; len(list) != 2 {
		t.Fatalf("before trust: %v", list)
	}
	lintel("trust")
	if got := call(s, protocol.SlashCommandList, protocol.Place{}).Data[0]; got != (protocol.SlashCommand{Name: "git:fix", Description: "Fix: an issue", ArgumentHint: "[id] [why]"}) {
		t.Errorf("got %+v", got)
	}

	at, err := (&options{}).site(s.dir)
	must(t, err)
	root := filepath.Join(at.home, "plugins", "kit")
	for typed, want := range map[string]string{
		`git:fix 12 "costs $1"`: `Fix 12 (costs $1) for $5. All: 12 "costs $1"`,
		"ship now":              "Run " + root + "/ship\n\nArguments: now",
		"kit:zero a b and more": "b after a, a\n\nArguments: a b and more",
		"kit:zero a b":          "b after a, a",
	} {
		name, arguments, _ := strings.Cut(typed, " ")
		if got := call(s, protocol.SlashCommandExpand, protocol.SlashCommandExpandParams{Name: name, Arguments: arguments}).Text; got != want {
			t.Errorf("/%s: got %q, want %q", typed, got, want)
		}
	}
	if got := string(at.pluginServers()["kit"]); got != `{"mcpServers":{"a":{"args":["${OTHER}"],"command":"`+root+`/a"}}}` {
		t.Errorf("servers: %s", got)
	}
	if got := at.pluginRoleDirs(); len(got) != 1 || got[0].Dir != filepath.Join(root, "agents") {
		t.Errorf("roles: %v", got)
	}
}
