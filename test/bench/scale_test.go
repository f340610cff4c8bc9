//go:build bench

package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// cost is in milliseconds: on the clock, and of the program's CPU where that is known.
type cost struct{ wall, cpu float64 }

// timing does a job once.
type timing func() cost

// scale times a job at its usual size and at ten times that, in turns with the peer's if prepare gives one.
// The larger reports its growth, which is at most ten for work that follows its input.
func scale(b *testing.B, name string, usual int, prepare func(b *testing.B, n int) (lintel, other timing)) {
	var before float64
	for _, n := range []int{usual, 10 * usual} {
		b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
			lintel, other := prepare(b, n)
			took := measure(b, lintel, other)
			if before > 0 {
				b.ReportMetric(took/before, "growth")
			}
			before = took
		})
	}
}

// measure gives Lintel's time. It reports the medians of three rounds after one to warm up, or has only one
// more if that took over a second.
func measure(b *testing.B, lintel, other timing) float64 {
	var mine, cpu, theirs []float64
	for rounds, began := 4, time.Now(); len(mine) < rounds; {
		c := lintel()
		if mine, cpu = append(mine, c.wall), append(cpu, c.cpu); other != nil {
			theirs = append(theirs, other().wall)
		}
		if len(mine) == 1 && time.Since(began) > time.Second {
			rounds = 2
		}
	}
	took := median(mine[1:])
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took, "lintel-ms")
	if cpu[1] > 0 {
		b.ReportMetric(median(cpu[1:]), "cpu-ms")
	}
	if other != nil {
		report(b, "ms", took, median(theirs[1:]))
	}
	return took
}

// run times a command that must succeed and print want. Its CPU includes that of its children.
func run(b *testing.B, cmd *exec.Cmd, want string) cost {
	b.Helper()
	began := time.Now()
	out, err := cmd.CombinedOutput()
	took := time.Since(began)
	if err != nil || !bytes.Contains(out, []byte(want)) {
		b.Fatalf("%.300s: %v, and wanted %q in:\n%s", cmd, err, want, out[max(len(out)-2000, 0):])
	}
	return cost{ms(took), ms(cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime())}
}

// timing times whole runs of the agent's program.
func (a *agent) timing(want string, args ...string) timing {
	return func() cost { return run(a.b, a.command(args...), want) }
}

// during times something that the agent's running processes do.
func (a *agent) during(job func()) cost {
	cpu, began := a.cpu(), time.Now()
	job()
	return cost{ms(time.Since(began)), a.cpu() - cpu}
}

const logLine = "Line %d of a log, which tells at some length what has happened.\n"

// numbered joins n copies of a format, which may use its number as %[1]d.
func numbered(n int, format string) string {
	var text bytes.Buffer
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func write(b *testing.B, dir, name, text string) {
	path := filepath.Join(dir, name)
	must(b, os.MkdirAll(filepath.Dir(path), 0o700))
	must(b, os.WriteFile(path, []byte(text), 0o600))
}

// writeEach writes n files, whose name and text are formats as for numbered.
func writeEach(b *testing.B, n int, dir, name, text string) {
	for i := range n {
		write(b, dir, fmt.Sprintf(name, i), fmt.Sprintf(text, i))
	}
}

// fill adds n empty files to the workspace, ten to a folder.
func (a *agent) fill(n int) {
	for i := range n {
		write(a.b, a.work, fmt.Sprintf("data/%d/%d/file%d.txt", i/100, i/10, i), "")
	}
}
