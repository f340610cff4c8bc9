//go:build bench

package bench

import (
	"fmt"
	"strings"
	"testing"

	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

// BenchmarkFirstRequest is the body of a thread's first request, in an empty folder: beside Codex CLI's,
// and with 200 MCP tools beside none.
func BenchmarkFirstRequest(b *testing.B) {
	size := func(a *agent, settings string, args ...string) float64 {
		a.work = b.TempDir()
		model := a.serve(scripted.Script{Answer: answers.Answer})
		a.configure(settings)
		a.timing("Done.", append(args, "Hello.")...)()
		return float64(len(model.Requests()[0].Body))
	}
	lintel, codex := agents(b)
	plain := size(lintel, "", "exec")
	report(b, "bytes", plain, size(codex, "", "exec", "--skip-git-repo-check"))
	b.ReportMetric(size(lintel, fmt.Sprintf("mcp_servers:\n  many: {url: %q}\n", mcpServer(b, 200)), "exec")-plain, "added-by-200-MCP-tools-bytes")
}

// BenchmarkWires is a whole `exec` whose reply comes in n deltas. Codex CLI speaks one of the wires.
func BenchmarkWires(b *testing.B) {
	for _, wire := range []string{"responses", "chat", "messages"} {
		scale(b, wire, 5000, func(b *testing.B, n int) (mine, other timing) {
			lintel, codex := agents(b)
			lintel.config = strings.Replace(lintel.config, "responses", wire, 1)
			of := func(a *agent) timing {
				a.serve(saying(scripted.Reply{Text: strings.Repeat("word ", n) + "Done.", Deltas: n}))
				return a.timing("Done.", "exec", "Hello.")
			}
			if wire == "responses" {
				other = of(codex)
			}
			return of(lintel), other
		})
	}
}

// BenchmarkCompaction is a whole `exec` of n steps in a window of 32,000 tokens, which 25 steps fill.
func BenchmarkCompaction(b *testing.B) {
	scale(b, "steps", 40, func(b *testing.B, n int) (_, _ timing) {
		lintel, _ := agents(b)
		lintel.config = strings.Replace(lintel.config, "responses", "chat", 1) + "model_context_window: 32000\n"
		writeEach(b, n, lintel.work, "notes/%d.txt", strings.Repeat("A line of note %[1]d.\n", 200))
		return func() cost {
			steps, rewrites := 0, 0
			lintel.serve(scripted.Script{Forget: true, Window: 32_000, Answer: func(request scripted.Request) scripted.Reply {
				reply := scripted.Reply{Text: "Done. Every note so far was read."}
				if !request.NoCalls && steps < n {
					reply = calling("read_file", "path", fmt.Sprintf("notes/%d.txt", steps))
					steps++
				}
				if reply.Rewrite = true; request.Rewrote {
					rewrites++
				}
				return reply
			}})
			c := lintel.timing("Done.", "exec", "Read the notes.")()
			if b.ReportMetric(float64(rewrites), "compactions"); rewrites == 0 || steps < n {
				b.Fatalf("%d steps, with %d compactions", steps, rewrites)
			}
			return c
		}, nil
	})
}
