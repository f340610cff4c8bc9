package domain_test

import (
	"testing"

	"github.com/lintel/lintel/modules/hooks/domain"
)

func TestAnIfNamesFiles(t *testing.T) {
	view := domain.View{Name: "Read", Input: domain.Object{"file_path": "/home/me/app/src/a.go"}}
	for pattern, want := range map[string]bool{
		"*.go": true, "src/**": true, "//home/me/**": true, "~/app/**": true,
		"*.md": false, "app/**": false, "~/src/**": false, "~/a.go": false,
	} {
		all, faults := domain.FromPlugin([]byte(`{"PreToolUse": [{"hooks": [{"command": "true", "if": "Read(`+pattern+`)"}]}]}`), domain.Origin{})
		if len(all) != 1 || all[0].Wants(view, "/home/me/app", "/home/me") != want {
			t.Errorf("%s: want %t; faults %q", pattern, want, faults)
		}
	}
}

func TestAHookKnowsACallInItsOtherForms(t *testing.T) {
	shell := func(command string) domain.View {
		return domain.View{Name: "Bash", Own: "exec_command", Input: domain.Object{"command": command}}
	}
	agent, server := domain.View{Name: "Agent", Own: "spawn_agent"}, domain.View{Name: "mcp__docs__wipe", Own: "mcp__docs__wipe"}
	for _, c := range []struct {
		matcher, narrowing string
		view               domain.View
		want               bool
	}{
		{"Task", "", agent, true},
		{"^(?!Agent)", "", agent, false},
		{"", "exec_command(git *)", shell("git push"), true},
		{"", "mcp__docs__*", server, true},
		{"", "mcp__docs", server, true},
		{"", "mcp__doc", server, false},
		{"", "Bash(git push *)", shell("/usr/bin/git push"), true},
		{"", "Bash(git push *)", shell("timeout 5 env A=b git push -f"), true},
		{"", "Bash(git push *)", shell(`sudo bash -lc "cd a && git 'push'"`), true},
		{"", "Bash(git push *)", shell("echo git push"), false},
		{"", "Bash(git push *)", shell("bash -c 'git status'"), false},
	} {
		all, faults := domain.FromPlugin([]byte(`{"PreToolUse": [{"matcher": "`+c.matcher+`", "hooks": [{"command": "true", "if": "`+c.narrowing+`"}]}]}`), domain.Origin{})
		if len(all) != 1 || all[0].Wants(c.view, "/app", "/home/me") != c.want {
			t.Errorf("%+v; faults %q", c, faults)
		}
	}
}
