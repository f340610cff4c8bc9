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
