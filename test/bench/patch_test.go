//go:build bench

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// patchWorkload is Go source before and after a patch, whose context has a plain dash where the source has dash.
func patchWorkload(lines, hunks int, dash string) (before, after, patch string) {
	var old, now, edits strings.Builder
	for i := range lines / 5 {
		const function = "// f%d %s one of many\nfunc f%[1]d(x int) int {\n\treturn x %[3]s %[1]d\n}\n\n"
		operator := "+"
		if i%(lines/5/hunks) == lines/5/hunks/2 {
			operator = "*"
			// The comment comes first, as a removed and added line, so that both programs write the same bytes.
			fmt.Fprintf(&edits, "@@\n-// f%d - one of many\n+// f%[1]d %[2]s one of many\n func f%[1]d(x int) int {\n-\treturn x + %[1]d\n+\treturn x * %[1]d\n }\n", i, dash)
		}
		fmt.Fprintf(&old, function, i, dash, "+")
		fmt.Fprintf(&now, function, i, dash, operator)
	}
	const head, tail = "package p\n\n", "var end int\n"
	return head + old.String() + tail, head + now.String() + tail, "*** Begin Patch\n*** Update File: f.go\n" + edits.String() + "*** End Patch\n"
}

// BenchmarkApplyPatch times the whole program on an in-memory file system. Codex CLI is its apply_patch
// when called by that name.
func BenchmarkApplyPatch(b *testing.B) {
	dir, err := os.MkdirTemp("/dev/shm", "lintel-bench")
	must(b, err)
	defer os.RemoveAll(dir)
	codex, file := filepath.Join(dir, "apply_patch"), filepath.Join(dir, "f.go")
	must(b, os.Symlink(peer("codex"), codex))
	for _, c := range []struct {
		name, dash           string
		lines, hunks, rounds int
	}{{"one-hunk", "-", 200, 1, 51}, {"200-hunks", "-", 200_000, 200, 15}, {"level-four", "—", 200_000, 200, 15}} {
		before, after, patch := patchWorkload(c.lines, c.hunks, c.dash)
		b.Run(c.name, func(b *testing.B) {
			timed := func(program string) func() float64 {
				return func() float64 {
					must(b, os.WriteFile(file, []byte(before), 0o644))
					cmd := exec.Command(program)
					cmd.Dir, cmd.Stdin = dir, strings.NewReader(patch)
					took := wall(b, cmd)
					if got, err := os.ReadFile(file); err != nil || string(got) != after {
						b.Fatalf("%s wrote the wrong result: %v", program, err)
					}
					return took
				}
			}
			compare(b, "ms", c.rounds, timed(ours(b, "apply_patch")), timed(codex))
		})
	}
}
