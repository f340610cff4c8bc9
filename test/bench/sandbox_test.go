//go:build bench

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

// BenchmarkSandbox times a confined command in a running thread beside a bare one. The time of a
// step that runs nothing is taken off, so added-ms is what confinement costs. "cold" is a whole
// `lintel sandbox`, scan included, beside `codex sandbox`.
func BenchmarkSandbox(b *testing.B) {
	for _, files := range []int{0, 10_000} {
		lintel, codex := agents(b)
		for _, a := range []*agent{lintel, codex} {
			must(b, os.WriteFile(filepath.Join(a.work, ".env"), []byte("API_KEY=bench-0123456789\n"), 0o600))
			a.fill(files)
			a.serve(answers)
		}
		b.Run(fmt.Sprint("cold/files=", files), func(b *testing.B) {
			compare(b, "ms", 15,
				func() float64 { return wall(b, lintel.command("sandbox", "--", "true")) },
				func() float64 { return wall(b, codex.command("sandbox", "--", "true")) })
		})
		b.Run(fmt.Sprint("command/files=", files), func(b *testing.B) {
			const script = "echo ran"
			confined, _ := lintel.steps(100, func(n int) scripted.Reply { return calling("exec_command", "cmd", fmt.Sprint(script, n)) }, "ran")
			idle, _ := lintel.steps(100, func(n int) scripted.Reply { return calling("read_file", "path", fmt.Sprint("absent", n)) }, "absent")
			var bare []float64
			for range 100 {
				bare = append(bare, wall(b, lintel.in(exec.Command("bash", "-c", script))))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(bare), "bare-ms")
			b.ReportMetric(confined-idle, "confined-ms")
			b.ReportMetric(confined-idle-median(bare), "added-ms")
		})
	}
}
