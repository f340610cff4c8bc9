//go:build bench

// Package bench times the built programs beside their peers. Start it with test/bench/run.
package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/lintel/lintel/test/programs"
)

func TestMain(m *testing.M) { programs.Main(m) }

// ours is the path of one of our programs, and peer that of an installed one.
func ours(b *testing.B, name string) string { return filepath.Join(programs.Dir(b), name) }
func peer(name string) string               { return filepath.Join(os.Getenv("LINTEL_TEST_TOOLS"), "bin", name) }

// compare takes turns between two measurements, after one of each to warm up, and reports their
// medians and how many times smaller Lintel's is.
func compare(b *testing.B, unit string, rounds int, lintel, other func() float64) {
	b.Helper()
	var mine, theirs []float64
	for range rounds + 1 {
		mine, theirs = append(mine, lintel()), append(theirs, other())
	}
	report(b, unit, median(mine[1:]), median(theirs[1:]))
}

func report(b *testing.B, unit string, lintel, other float64) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(lintel, "lintel-"+unit)
	b.ReportMetric(other, "peer-"+unit)
	b.ReportMetric(other/lintel, "ratio-"+unit)
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func ms(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// wall runs a command that must succeed, and gives its time in milliseconds.
func wall(b *testing.B, cmd *exec.Cmd) float64 {
	b.Helper()
	return run(b, cmd, "").wall
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
