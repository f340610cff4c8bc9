//go:build unix

package adapters_test

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lintel/lintel/modules/patch/adapters"
	patch "github.com/lintel/lintel/modules/patch/contract"
)

// A kill at any write loses no file, and a later patch clears away what it left.
func TestAKillLeavesNothingForLong(t *testing.T) {
	before := tree{"a": file("a\n", 0o644), "b": file("b\n", 0o644), "from": file("moved\n", 0o644)}
	after := tree{"a": file("A\n", 0o644), "b": file("B\n", 0o644), "to": before["from"]}
	left := 0
	for fatal, finished := 1, false; !finished; fatal++ {
		synctest.Test(t, func(t *testing.T) {
			dir := before.write(t)
			finished = killAt(t, fatal, before.planTo(after, dir))
			from, _ := os.ReadFile(filepath.Join(dir, "from"))
			if to, _ := os.ReadFile(filepath.Join(dir, "to")); string(from) != "moved\n" && string(to) != "moved\n" {
				t.Errorf("a kill at write %d loses the moved file", fatal)
			}
			leftovers := func(name string) []string {
				must(t, engine.Apply(tree{}.planTo(tree{name: file("x", 0o644)}, dir)))
				found, _ := filepath.Glob(filepath.Join(dir, patch.TempPrefix+"*"))
				return found
			}
			left += len(leftovers("at once")) // for all that this patch knows, their owner lives
			time.Sleep(2 * time.Minute)
			if found := leftovers("later"); found != nil {
				t.Errorf("a kill at write %d leaves %q", fatal, found)
			}
		})
	}
	if left == 0 {
		t.Error("fresh temporary files were removed")
	}
}

func TestTheSweepSparesAMovedFileWhosePathIsRefilled(t *testing.T) {
	before := tree{"a": file("moved\n", 0o644)}
	after := tree{"a": file("new\n", 0o644), "b": before["a"]}
	for fatal, finished := 1, false; !finished; fatal++ {
		synctest.Test(t, func(t *testing.T) {
			dir := before.write(t)
			plan := before.planTo(after, dir)
			slices.SortFunc(plan.Changes, func(x, y patch.Change) int { return strings.Compare(x.Path, y.Path) })
			plan.Changes[1].MovedFrom = plan.Changes[0].Path
			finished = killAt(t, fatal, plan)
			time.Sleep(2 * time.Minute)
			must(t, engine.Apply(tree{}.planTo(tree{"later": file("x", 0o644)}, dir)))
			entries, err := os.ReadDir(dir)
			must(t, err)
			if !slices.ContainsFunc(entries, func(e os.DirEntry) bool {
				data, _ := os.ReadFile(filepath.Join(dir, e.Name()))
				return string(data) == "moved\n"
			}) {
				t.Errorf("a kill at write %d loses the moved file: %v", fatal, entries)
			}
		})
	}
}

// killAt applies the plan until its fatal write, and reports whether it got through.
func killAt(t *testing.T, fatal int, plan patch.Plan) (finished bool) {
	writes := 0
	go func() {
		must(t, adapters.NewWithWrites(func(step func() error) error {
			if writes++; writes == fatal {
				runtime.Goexit()
			}
			return step()
		}).Apply(plan))
		finished = true
	}()
	synctest.Wait()
	return finished
}
