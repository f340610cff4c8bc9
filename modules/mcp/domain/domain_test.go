package domain_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	mcp "github.com/lintel/lintel/modules/mcp/contract"
	"github.com/lintel/lintel/modules/mcp/domain"
)

func TestNamesAreFitAndDistinct(t *testing.T) {
	odd := []string{"a.b", "a_b", "a_b", "a__b", "a_", "a", "", "日本", "中国", strings.Repeat("x", 100), strings.Repeat("x", 101)}
	fit, seen := regexp.MustCompile(`^[\w-]{1,64}$`), map[string]bool{}
	prefixes := domain.Prefixes(odd)
	for i, prefix := range prefixes {
		if slices.ContainsFunc(prefixes[i+1:], func(p string) bool { return strings.HasPrefix(p, prefix) || strings.HasPrefix(prefix, p) }) {
			t.Errorf("%s overlaps another of %q", prefix, prefixes)
		}
		names := domain.ToolNames(prefix, odd)
		if names[1] != prefix+"a_b" {
			t.Errorf("a_b became %s", names[1])
		}
		for _, name := range names {
			if !fit.MatchString(name) || seen[name] {
				t.Errorf("%q is unfit or taken", name)
			}
			seen[name] = true
		}
	}
}

func TestManifests(t *testing.T) {
	for text, want := range map[string]string{
		"\uFEFF{\r\n\"mcpServers\": {\"a\": {\"command\": \"${SET}/${EMPTY:-x}${EMPTY}$SET${NONE:-}\"}}}": "plugin_p_a v/x$SET <nil>",
		`{"a": {"command": "flat"}}`:                        "plugin_p_a flat <nil>",
		`{"a": {"command": "c", "args": "one"}}`:            "a JSON string where an array is needed",
		`{"a": {"type": "ws", "url": "wss://example.com"}}`: `its type is "ws"`,
		"{\n\"mcpServers\": {},\n}":                         "line 3 is not valid JSON",
		`{"mcpServers": []}`:                                "must have the form",
	} {
		entries := domain.Roster{Plugins: map[string][]byte{"p": []byte(text)}, Lookup: func(name string) (string, bool) {
			value, set := map[string]string{"SET": "v", "EMPTY": ""}[name]
			return value, set
		}}.Entries()
		if len(entries) != 1 || !strings.Contains(fmt.Sprintln(entries[0].Name, entries[0].Command, entries[0].Fault), want) {
			t.Errorf("%s gives %+v, want %s", text, entries, want)
		}
	}
}

func TestEditsKeepTheRest(t *testing.T) {
	const entry = "  \"1\":\n    command: \"c\"\n"
	for before, want := range map[string]string{
		"":                                "mcp_servers:\n" + entry,
		"# note":                          "# note\nmcp_servers:\n" + entry,
		"---\nmcp_servers:\nmode: auto\n": "---\nmcp_servers:\n" + entry + "mode: auto\n",
		"\uFEFFmode: auto\r\n":            strings.ReplaceAll("\uFEFFmode: auto\nmcp_servers:\n"+entry, "\n", "\r\n"),
		"mcp_servers: {} # none\n":        "mcp_servers: {\"1\": {\"command\":\"c\"}} # none\n",
		"mcp_servers:\n  a:\n    args:\n    - x\n": "mcp_servers:\n  a:\n    args:\n    - x\n" + entry,
		"{mode: auto}\n": "",
		"mode: [\n":      "",
	} {
		if got, err := domain.AddServer(before, "1", mcp.Server{McpServer: protocol.McpServer{Command: "c"}}); got != want || (err != nil) != (want == "") {
			t.Errorf("%q became %q, %v", before, got, err)
		}
	}
	if got, err := domain.RemoveServer("mode: auto\nmcp_servers: {a: {command: x}, b: {command: y}}\n", "a"); err == nil {
		t.Errorf("b was lost: %q", got)
	}
}

func TestSecrets(t *testing.T) {
	got := domain.Secrets(mcp.Server{McpServer: protocol.McpServer{
		URL: "https://example.com/mcp?apiKey=in-the-query&team=platform-team", Headers: map[string]string{"Authorization": "Bearer in-a-header"},
		Args: []string{"--api-key", "in-an-argument", "--root", "/srv/documents", "postgres://me:in-a-url@db/shop"},
		Env:  map[string]string{"GITHUB_TOKEN": "in-a-variable", "KEY_FILE": "/etc/app/tls.pem", "AUTH": "true"},
	}})
	slices.Sort(got)
	if want := []string{"in-a-header", "in-a-variable", "in-an-argument", "in-the-query", "me:in-a-url"}; !slices.Equal(slices.Compact(got), want) {
		t.Errorf("got %q", got)
	}
}
