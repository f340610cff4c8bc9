//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// BenchmarkMCP times a run of one reply with five of MCP's reference servers configured. The peer is
// Lintel without any, and then Codex CLI with the same five.
func BenchmarkMCP(b *testing.B) {
	dir := filepath.Join(os.Getenv("LINTEL_TEST_TOOLS"), "mcp")
	node, server := filepath.Join(dir, "node"), filepath.Join(dir, "node_modules", ".bin", "mcp-server-everything")
	_, err := os.Stat(server)
	must(b, err)
	timed := func(a *agent, head, each string) func() float64 {
		a.config += head
		for i := 0; each != "" && i < 5; i++ {
			a.config += fmt.Sprintf(each, i, node, server)
		}
		a.serve(answers)
		return func() float64 { return wall(a.b, a.command("exec", "Hello.")) }
	}
	const yaml, toml = "  s%d: {command: %q, args: [%q]}\n", "mcp_servers.s%d = {command = %q, args = [%q]}\n"

	b.Run("five-or-none", func(b *testing.B) {
		five, _ := agents(b)
		none, _ := agents(b)
		compare(b, "ms", 40, timed(five, "mcp_servers:\n", yaml), timed(none, "", ""))
	})
	b.Run("five", func(b *testing.B) {
		lintel, codex := agents(b)
		compare(b, "ms", 5, timed(lintel, "mcp_servers:\n", yaml), timed(codex, "", toml))
	})
}
