//go:build integration && linux

package integration

import (
	"bufio"
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	mcp "github.com/lintel/lintel/modules/mcp/contract"
	"github.com/lintel/lintel/test/programs"
)

// mcpRelay is the client that the suite starts. It hands the scenario to the test, and ends when that has.
const mcpRelay = `printf '%s\n%s\n' "$2" "${MCP_CONFORMANCE_CONTEXT:-null}" >"$1/scenario"; read -r _ <"$1/done"; exit 0`

// TestMCPConformance has every client scenario but four. Three are for extensions that Lintel lacks: client
// credentials and cross-app access. The metadata of auth/2025-03-26-oauth-metadata-backcompat names another
// issuer than the one that it is fetched from, which RFC 8414 tells a client to refuse.
func TestMCPConformance(t *testing.T) {
	for scenario := range strings.FieldsSeq(`initialize tools_call elicitation-sep1034-client-defaults sse-retry
		auth/metadata-default auth/metadata-var1 auth/metadata-var2 auth/metadata-var3 auth/basic-cimd
		auth/scope-from-www-authenticate auth/scope-from-scopes-supported auth/scope-omitted-when-undefined
		auth/scope-step-up auth/scope-retry-limit auth/token-endpoint-auth-basic auth/token-endpoint-auth-post
		auth/token-endpoint-auth-none auth/pre-registration
		auth/2025-03-26-oauth-endpoint-fallback auth/resource-mismatch auth/offline-access-scope auth/offline-access-not-supported`) {
		t.Run(scenario, func(t *testing.T) {
			dir := t.TempDir()
			mcpMust(t, os.WriteFile(filepath.Join(dir, "relay"), []byte(mcpRelay), 0o644))
			mcpMust(t, exec.Command("mkfifo", filepath.Join(dir, "scenario"), filepath.Join(dir, "done")).Run())
			handed, err := os.OpenFile(filepath.Join(dir, "scenario"), os.O_RDWR, 0)
			mcpMust(t, err)
			done, err := os.OpenFile(filepath.Join(dir, "done"), os.O_RDWR, 0)
			mcpMust(t, err)
			defer done.Close()

			var report bytes.Buffer
			argv := mcpProgram("conformance", "client", "--scenario", scenario, "--command", "sh relay .")
			suite, verdict := exec.CommandContext(t.Context(), argv[0], argv[1:]...), make(chan error, 1)
			suite.Dir, suite.Stdout, suite.Stderr = dir, &report, &report
			go func() {
				verdict <- suite.Run()
				handed.Close()
			}()
			t.Run("client", func(t *testing.T) {
				lines := bufio.NewReader(handed)
				address, err := lines.ReadString('\n')
				mcpMust(t, err)
				server := mcp.Server{McpServer: protocol.McpServer{URL: strings.TrimSpace(address)}}
				mcpMust(t, json.NewDecoder(lines).Decode(&server.OAuth))
				if scenario == "auth/basic-cimd" {
					server.OAuth.ClientID = "https://conformance-test.local/client-metadata.json" // a name, which nobody fetches
				}
				actAsUser(t, server)
			})
			_, err = done.WriteString("\n")
			mcpMust(t, err)
			if err := <-verdict; err != nil || !strings.Contains(report.String(), "OVERALL: PASSED") {
				t.Errorf("%v\n%s", err, &report)
			}
		})
	}
}

// actAsUser calls each tool, and logs in when told to, twice at most. The suite judges the traffic.
func actAsUser(t *testing.T, server mcp.Server) {
	home := t.TempDir()
	pool, user := mcpPool(t, home, server, nil)
	for logins := 0; ; logins++ {
		all, err := pool.Sources()[0].List(t.Context())
		for _, tool := range all {
			_, err = mcpRun(t.Context(), tool, user, `{"a":1,"b":2}`)
		}
		t.Log(err)
		if err == nil || !strings.Contains(err.Error(), "lintel mcp login it") || logins == 2 || !logInToMCP(t, home, server) {
			return
		}
	}
}

func logInToMCP(t *testing.T, home string, server mcp.Server) bool {
	settings, err := json.Marshal(server)
	mcpMust(t, err)
	login := exec.Command(filepath.Join(programs.Dir(t), "lintel"), "mcp", "login", "it", "--no-open", "-C", t.TempDir(), "-c", "mcp_servers.it="+string(settings))
	login.Env, login.Stderr = append(os.Environ(), "LINTEL_HOME="+home, "LINTEL_LOCAL_SERVERS=none"), t.Output()
	out, err := login.StdoutPipe()
	mcpMust(t, err)
	mcpMust(t, login.Start())
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "http://localhost:") {
			page, err := http.Get(lines.Text())
			mcpMust(t, err)
			page.Body.Close()
		}
	}
	return login.Wait() == nil
}
