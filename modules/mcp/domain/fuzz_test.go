package domain_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/lintel/lintel/contracts/protocol"
	mcp "github.com/lintel/lintel/modules/mcp/contract"
	"github.com/lintel/lintel/modules/mcp/domain"
)

// Adding a server to the settings keeps every line's text, and it can be removed again.
func FuzzEdit(f *testing.F) {
	f.Add("model: a # b\nmcp_servers:\n    c: {command: d}\n\n# e\nmode: auto\n")
	f.Add("\r#\r\r")
	f.Add("\ufeffmcp_servers: {c: {command: d}}\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		added, err := domain.AddServer(text, "new", mcp.Server{McpServer: protocol.McpServer{Command: "x"}})
		if err != nil {
			return
		}
		for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
			if !strings.Contains(line, "{") && !strings.Contains(added, strings.TrimSpace(line)) {
				t.Errorf("%q is not in %q", line, added)
			}
		}
		if removed, err := domain.RemoveServer(added, "new"); err == nil && len(removed) >= len(added) {
			t.Errorf("without it: %q", removed)
		}
	})
}

// A .mcp.json reads the same with a BOM, and each server without a fault can be started.
func FuzzManifest(f *testing.F) {
	f.Add(`{"mcpServers": {"a": {"command": "${B:-c}", "args": ["${D}"], "env": {"E": "f"}}, "g": {"type": "http", "url": "https://a.example"}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		read := func(text string) []mcp.Entry {
			return domain.Roster{Trusted: map[string][]byte{domain.Manifest: []byte(text)}, Lookup: func(name string) (string, bool) { return "d", name == "D" }}.Entries()
		}
		entries := read(text)
		for _, entry := range entries {
			if entry.Fault == nil && entry.Command+entry.URL == "" {
				t.Errorf("%+v has no fault", entry)
			}
		}
		if saved := read("\ufeff" + text); utf8.ValidString(text) && !strings.HasPrefix(text, "\ufeff") && len(saved) != len(entries) {
			t.Errorf("clean: %+v\nsaved: %+v", entries, saved)
		}
	})
}
