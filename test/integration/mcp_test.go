//go:build integration && linux

package integration

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	servers "github.com/lintel/lintel/modules/mcp/adapters"
	mcp "github.com/lintel/lintel/modules/mcp/contract"
	sandboxes "github.com/lintel/lintel/modules/sandbox/adapters"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
	"github.com/lintel/lintel/test/programs"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

// A box starts its commands through this program.
func init() { sandboxes.Reenter() }

// mcpProgram is the command line of a program that setup-mcp.sh installs.
func mcpProgram(name string, args ...string) []string {
	dir := filepath.Join(os.Getenv("LINTEL_TEST_TOOLS"), "mcp")
	return append([]string{filepath.Join(dir, "node"), filepath.Join(dir, "node_modules", ".bin", name)}, args...)
}

func mcpMust(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// mcpPool opens one server, named "it", for a user who accepts every form with these answers.
func mcpPool(t *testing.T, home string, server mcp.Server, answers map[string]string) (mcp.Pool, tools.Turn) {
	dir := t.TempDir()
	box := sandboxes.Open(sandbox.Scope{Workspace: dir, Home: home})
	user := tools.Turn{Emit: func(protocol.EventBody) {}, Ask: func(context.Context, protocol.Approval) protocol.Answer {
		return protocol.Answer{Decision: protocol.Accept, Answers: answers}
	}}
	pool := servers.Open(servers.Ground{Home: home, Dir: dir, Box: box, Host: user, Transport: func(string) http.RoundTripper { return http.DefaultTransport }},
		[]mcp.Entry{{Name: "it", Server: server}})
	t.Cleanup(func() {
		mcpMust(t, pool.Close())
		mcpMust(t, box.Close())
	})
	return pool, user
}

func mcpRun(ctx context.Context, tool tools.Tool, user tools.Turn, arguments string) (tools.Result, error) {
	action, err := tool.Prepare(ctx, user, []byte(arguments))
	if err != nil {
		return tools.Result{}, err
	}
	return action.Run(ctx, tools.Grant{})
}

func startEverything(t *testing.T) string {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	mcpMust(t, err)
	mcpMust(t, free.Close())
	argv := mcpProgram("mcp-server-everything", "streamableHttp")
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Env = []string{fmt.Sprint("PORT=", free.Addr().(*net.TCPAddr).Port)}
	log, err := cmd.StderrPipe()
	mcpMust(t, err)
	mcpMust(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	for lines := bufio.NewScanner(log); lines.Scan() && !strings.Contains(lines.Text(), "listening"); {
		t.Log(lines.Text())
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return "http://" + free.Addr().String() + "/mcp"
}

func TestMCPEverything(t *testing.T) {
	argv := mcpProgram("mcp-server-everything", "stdio")
	for name, where := range map[string]protocol.McpServer{"stdio": {Command: argv[0], Args: argv[1:]}, "http": {URL: startEverything(t)}} {
		t.Run(name, func(t *testing.T) {
			home, work := servedHome(t, callsTool("tool_search", `{"query":"sum of two numbers"}`), callsTool("mcp__it__get-sum", `{"a":20,"b":22}`), scripted.Reply{Text: "Done."})
			t.Setenv("LINTEL_LOCAL_SERVERS", "none")
			lintel := filepath.Join(programs.Dir(t), "lintel")
			mcpMust(t, exec.Command(lintel, append([]string{"mcp", "add", "it", "--", where.Command + where.URL}, where.Args...)...).Run())
			if out, err := exec.Command(lintel, "exec", "--json", "-C", work, "Go.").CombinedOutput(); err != nil || !strings.Contains(string(out), "is 42") {
				t.Errorf("%v\n%s", err, out)
			}

			pool, user := mcpPool(t, home, mcp.Server{McpServer: where}, map[string]string{"name": "Ada", "check": "yes", "integer": "7"})
			all, err := pool.Sources()[0].List(t.Context())
			mcpMust(t, err)
			for _, c := range []struct{ tool, arguments, want string }{
				{"echo", `{"message":"héllo"}`, "Echo: héllo"},
				{"get-tiny-image", `{}`, "images: 1"},
				{"get-structured-content", `{"location":"Chicago"}`, `value: {"conditions"`},
				{"get-resource-links", `{"count":1}`, "Resource demo://"},
				{"trigger-long-running-operation", `{"duration":0.1,"steps":2}`, "completed"},
				{"trigger-elicitation-request", `{}`, "Name: Ada"},
				{"list_mcp_resources", `{}`, "Template demo://resource/dynamic/text/{resourceId}"},
				{"read_mcp_resource", `{"uri":"demo://resource/dynamic/blob/3"}`, "Resource 3"},
			} {
				i := slices.IndexFunc(all, func(tool tools.Tool) bool { return tool.Name == "mcp__it__"+c.tool })
				if i < 0 {
					t.Errorf("there is no %s", c.tool)
					continue
				}
				result, err := mcpRun(t.Context(), all[i], user, c.arguments)
				if got := fmt.Sprintf("%s\nimages: %d\nvalue: %s", result.Text, len(result.Images), result.Value); err != nil || result.Failed || !strings.Contains(got, c.want) {
					t.Errorf("%s: %v\n%s", c.tool, err, got)
				}
			}
			var prompt protocol.McpPromptResult
			handlers := pool.Handlers()
			get := handlers[slices.IndexFunc(handlers, func(h protocol.Handler) bool { return h.Method == protocol.McpPromptGet.Method })]
			mcpMust(t, get.Perform(t.Context(), protocol.McpPromptGetParams{Server: "it", Name: "args-prompt", Arguments: map[string]string{"city": "Oslo"}}, &prompt))
			if !strings.Contains(prompt.Input[0].Text, "Oslo") {
				t.Errorf("the prompt is %+v", prompt)
			}
		})
	}
}

func TestMCPLeavesNoProcess(t *testing.T) {
	const runs = 300
	var replies []scripted.Reply
	for range runs {
		replies = append(replies, callsTool("tool_search", `{"query":"any"}`), scripted.Reply{Text: "Done."})
	}
	_, work := servedHome(t, replies...)
	t.Setenv("LINTEL_LOCAL_SERVERS", "none")
	// It ignores the usual signals, and has a child in a session of its own.
	mcpMust(t, os.WriteFile(filepath.Join(work, "server.sh"), []byte(`trap '' TERM HUP
setsid tail -f /dev/null >/dev/null &
echo $$ $! >>pids
read -r _
echo '{"jsonrpc":"2.0","id":1,"result":{"supportedVersions":["2026-07-28"],"capabilities":{}}}'
read -r _
`), 0o644))
	for range runs {
		if out, err := exec.Command(filepath.Join(programs.Dir(t), "lintel"), "exec", "-C", work, "-c", "mcp_servers.it={command: sh, args: [server.sh]}", "Go.").CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	list, err := os.ReadFile(filepath.Join(work, "pids"))
	pids := strings.Fields(string(list))
	if len(pids) != 2*runs {
		t.Fatalf("%d processes were started: %v", len(pids), err)
	}
	for _, pid := range pids {
		if dir, _ := os.Readlink("/proc/" + pid + "/cwd"); dir == work {
			t.Errorf("process %s is left", pid)
		}
	}
}
