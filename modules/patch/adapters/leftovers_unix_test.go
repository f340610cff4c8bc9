//go:build unix

package adapters_test

import (
	"os"
	"path/filepath"
	"runtime"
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
			dir, writes := before.write(t), 0
			go func() {
				must(t, adapters.NewWithWrites(func(step func() error) error {
					if writes++; writes == fatal {
						runtime.Goexit()
					}
					return step()
				}).Apply(before.planTo(after, dir)))
				finished = true
			}()
			synctest.Wait()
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
