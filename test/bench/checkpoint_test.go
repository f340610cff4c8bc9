//go:build bench

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	checkpoints "github.com/lintel/lintel/modules/checkpoint/adapters"
	checkpoint "github.com/lintel/lintel/modules/checkpoint/contract"
	patches "github.com/lintel/lintel/modules/patch/adapters"
	patch "github.com/lintel/lintel/modules/patch/contract"
	workspaces "github.com/lintel/lintel/modules/workspace/adapters"
)

// BenchmarkCheckpoint times what a turn waits for in a repository of 10,000 files, if the model answers
// at once. Codex CLI has no checkpoints, so there is no peer.
func BenchmarkCheckpoint(b *testing.B) {
	dir, home := b.TempDir(), b.TempDir()
	source := func(i int) string { return filepath.Join(dir, fmt.Sprintf("m%d/p%d/f%d.go", i/250, i/10, i)) }
	for i := range 10_000 {
		must(b, os.MkdirAll(filepath.Dir(source(i)), 0o755))
		must(b, os.WriteFile(source(i), []byte(strings.Repeat(fmt.Sprintf("// a line of file %d\n", i), 200)), 0o644))
	}
	must(b, os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*.log\n*.o\n/bin/\nnode_modules/\n**/gen/*.go\n"), 0o644))
	must(b, os.WriteFile(filepath.Join(dir, "build.log"), nil, 0o644))
	wall(b, exec.Command("sh", "-c", `cd "$0" && git init -q && git add .`, dir))

	engine, turns := patches.New(), 0
	begin := func() checkpoint.Turn {
		turns++
		parts := checkpoints.Parts{Home: home, Dir: dir, Running: func() bool { return false }, Patches: engine, Walk: workspaces.Walk}
		return checkpoints.New(parts).Begin("thread", fmt.Sprintf("%06d", turns))
	}
	times := map[string][]float64{}
	timed := func(name string, f func()) {
		began := time.Now()
		f()
		times[name] = append(times[name], ms(time.Since(began)))
	}
	changing := func(name string, turn checkpoint.Turn, plan patch.Plan) (done func()) {
		timed(name, func() {
			var err error
			done, err = turn.Changing(b.Context(), plan)
			must(b, err)
		})
		return done
	}
	end := func(name string, turn checkpoint.Turn, want int) {
		timed(name, func() {
			if changes, err := turn.End(b.Context()); err != nil || len(changes) != want {
				b.Fatalf("%d changes, error %v", len(changes), err)
			}
		})
	}
	for round := range 12 {
		turn, name := begin(), "snapshot"
		if round == 0 {
			name = "first-snapshot"
		}
		changing(name, turn, patch.Plan{})()
		done := changing("next-command", turn, patch.Plan{})
		must(b, os.WriteFile(source(round), []byte("changed\n"), 0o644))
		done()
		end("end-after-commands", turn, 1)

		turn = begin()
		plan, err := engine.PlanEdit(patch.Site{Dir: dir}, patch.Edit{Path: source(round), Old: "changed", New: fmt.Sprint("edit ", round)})
		must(b, err)
		done = changing("first-edit", turn, plan)
		must(b, engine.Apply(plan))
		done()
		end("end-after-edit", turn, 1)

		end("end-unchanged", begin(), 0)
	}
	b.ReportMetric(0, "ns/op")
	for name, values := range times {
		b.ReportMetric(median(values), name+"-ms")
	}
}
