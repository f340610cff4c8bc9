//go:build bench

package bench

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

// command is a whole run of the program. In its arguments, ID stands for what prepare gives.
type command struct {
	name    string
	usual   int
	prepare func(a *agent, n int) (id string)
	// peer is Codex CLI's way to do the same, and reset restores what a run has changed.
	args, peer, reset string
	want              string
}

var commands = []command{
	{name: "undo-files", usual: 100, prepare: changed, args: "undo --yes", reset: "redo --yes", want: "note"},
	{name: "redo-files", usual: 100, prepare: undone, args: "redo --yes", reset: "undo --yes", want: "note"},
	{name: "replay-steps", usual: 500, prepare: stored, args: "replay ID", want: "make"},
	{name: "replay-request-steps", usual: 500, prepare: stored, args: "replay ID --request 450", want: "make"},
	{name: "export-steps", usual: 500, prepare: stored, args: "export ID", want: "make"},
	{name: "export-json-steps", usual: 500, prepare: stored, args: "export ID --format json", want: "make"},
	{name: "audit-requests", usual: 10_000, prepare: audited, args: "audit", want: "host9999.example"},
	{name: "doctor-files", usual: 1000, prepare: filled, args: "doctor", want: benchModel},
	{name: "review-files", usual: 20, prepare: reviewed, args: "review", peer: "review --uncommitted", want: "All is well"},
	{name: "skills", usual: 30, prepare: skilled, args: "skills", want: "skill29"},
	{name: "exec-skills", usual: 30, prepare: skilled, args: "exec Hello.", peer: "exec Hello.", want: "Done."},
	{name: "execpolicy-rules", usual: 200, prepare: ruled, args: "execpolicy check -r r.rules tool199 run", peer: "execpolicy check -r r.rules tool199 run", want: "allow"},
	{name: "mcp-list-servers", usual: 3, prepare: served, args: "mcp list", want: "server2"},
	{name: "plugin-list", usual: 3, prepare: plugged, args: "plugin list", want: "kit2"},
	{name: "workflow-list", usual: 20, prepare: saved, args: "workflow list", want: "flow19"},
	{name: "workflow-agents", usual: 5, prepare: delegating, args: "workflow run flow.js --yes", want: "all Done."},
	{name: "schedule-list", usual: 5, prepare: scheduled, args: "schedule list", want: "task4"},
	{name: "hooks-list", usual: 5, prepare: hooked, args: "hooks", want: "hook4"},
	{name: "exec-hooks", usual: 5, prepare: hooked, args: "exec Hello.", want: "Done."},
	{name: "memory-list-notes", usual: 20, prepare: noted, args: "memory list", want: "note19"},
	{name: "worktree-list", usual: 2, prepare: branched, args: "worktree list", want: "notes.txt"},
	{name: "models-providers", usual: 5, prepare: provided, args: "models", want: "bench/"},
	{name: "login-providers", usual: 5, prepare: provided, args: "login work --base-url ID --model scripted", want: "Stored in"},
	{name: "trust-rule-files", usual: 20, prepare: trusted, args: "trust", want: "Nothing here waits"},
	{name: "completion-notes", usual: 20, prepare: noted, args: "__complete memory show note1", want: "note19"},
	{name: "exec-files", usual: 2000, prepare: filled, args: "exec Hello.", peer: "exec Hello.", want: "Done."},
}

// BenchmarkCommands times each command on n of the things that its name ends with.
func BenchmarkCommands(b *testing.B) {
	for _, c := range commands {
		scale(b, c.name, c.usual, func(b *testing.B, n int) (mine, other timing) {
			of := func(a *agent, args string) timing {
				a.serve(answers)
				return a.timing(c.want, strings.Fields(strings.ReplaceAll(args, "ID", c.prepare(a, n)))...)
			}
			lintel, codex := agents(b)
			if c.peer != "" {
				other = of(codex, c.peer)
			}
			job := of(lintel, c.args)
			return func() cost {
				if c.reset != "" {
					defer lintel.timing("", strings.Fields(c.reset)...)()
				}
				return job()
			}, other
		})
	}
}

func stored(a *agent, n int) string { return a.archive().thread(n) }

// provided adds n providers, which all lead to the scripted model, and gives its address.
func provided(a *agent, n int) string {
	address := a.serve(answers).URL()
	a.configure(numbered(n, "  other%d: {base_url: '"+address+"'}\n"))
	return address
}

func trusted(a *agent, n int) (_ string) {
	writeEach(a.b, n, a.work, ".lintel/rules/r%d.rules", "prefix_rule(['tool%d'])\n")
	a.timing("Trusted", "trust", "--yes")()
	return
}

func filled(a *agent, n int) (_ string) {
	a.fill(n)
	return
}

func notes(a *agent, n int) {
	writeEach(a.b, n, a.work, "notes/note%d.txt", strings.Repeat("A line of note %[1]d.\n", 100))
}

func changed(a *agent, n int) (_ string) {
	notes(a, n)
	a.steps(1, func(int) scripted.Reply {
		return calling("exec_command", "cmd", "sed -i 50s/line/word/ notes/* && echo edited")
	}, "edited")
	return
}

func undone(a *agent, n int) (_ string) {
	changed(a, n)
	a.timing("", "undo", "--yes")()
	return
}

func audited(a *agent, n int) (_ string) {
	write(a.b, a.home, "audit.jsonl", numbered(n, `{"time":"2026-01-02T09:14:03Z","host":"host%d.example","why":"model","sentBytes":18211,"receivedBytes":2304}`+"\n"))
	return
}

func reviewed(a *agent, n int) (_ string) {
	notes(a, n)
	a.serve(saying(scripted.Reply{Text: `{"summary": "All is well.", "findings": []}`}))
	return
}

func skilled(a *agent, n int) (_ string) {
	writeEach(a.b, n, a.work, ".agents/skills/skill%d/SKILL.md", "---\nname: skill%d\ndescription: Use it for chore %[1]d.\n---\n"+strings.Repeat("Take a step.\n", 100))
	return
}

func ruled(a *agent, n int) (_ string) {
	write(a.b, a.work, "r.rules", numbered(n, `prefix_rule(pattern=["tool%d", ["run", "test"]], decision="allow", match=["tool%[1]d run"])`+"\n"))
	return
}

// mcpServer gives the address of a server with so many tools.
func mcpServer(b *testing.B, tools int) string {
	server := mcp.NewServer(&mcp.Implementation{Name: "bench"}, nil)
	for i := range tools {
		server.AddTool(&mcp.Tool{Name: fmt.Sprint("tool", i), Description: strings.Repeat("It looks up a record. ", 10), InputSchema: json.RawMessage(`{"type":"object"}`)}, nil)
	}
	listening := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	b.Cleanup(listening.Close)
	return listening.URL
}

func served(a *agent, n int) (_ string) {
	a.configure("mcp_servers:\n" + numbered(n, "  server%d: {url: '"+mcpServer(a.b, 20)+"'}\n"))
	return
}

func plugged(a *agent, n int) (_ string) {
	for i := range n {
		kit := fmt.Sprint(a.b.TempDir(), "/kit", i)
		writeEach(a.b, 10, kit, "skills/skill%d/SKILL.md", "Do chore %d.\n")
		a.timing("", "plugin", "install", "--yes", kit)()
	}
	return
}

func saved(a *agent, n int) (_ string) {
	writeEach(a.b, n, a.home, "workflows/flow%d.js", "// Count to %d\nreturn %[1]d;\n")
	return
}

func delegating(a *agent, n int) (_ string) {
	write(a.b, a.work, "flow.js", "let last;\n"+numbered(n, "last = await agent('worker%d', 'Work.');\n")+"return 'all ' + last;\n")
	return
}

func scheduled(a *agent, n int) (_ string) {
	for i := range n {
		a.timing("", "schedule", "add", "--cron", "0 3 1 1 *", fmt.Sprint("task", i))()
	}
	return
}

func hooked(a *agent, n int) (_ string) {
	a.configure("hooks:\n  UserPromptSubmit:\n" + numbered(n, "    - hooks: [{command: 'echo hook%d'}]\n"))
	return
}

func noted(a *agent, n int) (_ string) {
	write(a.b, a.home, "memory/FORMAT", "1\n")
	writeEach(a.b, n, a.home, "memory/global/note%d.md", "---\ntype: user\ndescription: Habit %d\n---\nSee [[note0]].\n")
	return
}

func branched(a *agent, n int) (_ string) {
	for range n {
		a.steps(1, writing, "step", "--worktree")
	}
	return
}

// BenchmarkTools is the time from a call to the next request: to read a file's last lines, and to find a few files.
func BenchmarkTools(b *testing.B) {
	calls := func(a *agent, tool, arguments, want string) timing {
		return func() cost {
			gap, _ := a.steps(3, func(step int) scripted.Reply {
				return scripted.Reply{Calls: []scripted.Call{{Name: tool, Arguments: fmt.Appendf(nil, arguments, step+1)}}}
			}, want)
			return cost{wall: gap}
		}
	}
	scale(b, "read_file-lines", 50_000, func(b *testing.B, n int) (_, _ timing) {
		lintel, _ := agents(b)
		write(b, lintel.work, "big.log", numbered(n, logLine))
		return calls(lintel, "read_file", fmt.Sprintf(`{"path":"big.log","offset":%d%%d}`, n/10-10), fmt.Sprint("Line ", n-1)), nil
	})
	scale(b, "glob-files", 2000, func(b *testing.B, n int) (_, _ timing) {
		lintel, _ := agents(b)
		lintel.fill(n)
		return calls(lintel, "glob", `{"pattern":"**/file*%d99.txt"}`, "99.txt"), nil
	})
}
