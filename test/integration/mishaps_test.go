//go:build integration && linux

package integration

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/lintel/lintel/test/puppet"
)

// mishapPrelude gives a script these commands:
//
//	disk FOLDER SIZE   put a folder, with what it holds, on a small disk of its own
//	fill FOLDER        leave no room on that disk
//	fails CMD          run a command that must exit with 1, and keep all that it says in $said
//	calls CALL...      print the prompt that makes the model call tools; run CMD and patch TEXT print a CALL
//	thread             print the id of the first thread
const mishapPrelude = `
set -eux
said=$(mktemp -p "$SCRATCH")
disk() { cp -a "$1" "$SCRATCH/copy"; mount -t tmpfs -o "size=$2,mode=700" tmpfs "$1"; cp -a "$SCRATCH/copy/." "$1"; rm -r "$SCRATCH/copy"; cd "$PWD"; }
fill() { if cat /dev/zero >"$1/filler"; then exit 1; fi; }
fails() { code=0; "$@" >"$said" 2>&1 || code=$?; cat "$said"; test $code = 1; }
calls() { (IFS=,; printf '{"calls":[%s]}' "$*"); }
run() { printf '{"name":"exec_command","arguments":{"cmd":"%s"}}' "$1"; }
patch() { printf '{"name":"apply_patch","arguments":{"input":"*** Begin Patch\\n%s\\n*** End Patch"}}' "$1"; }
thread() { basename "$(ls "$LINTEL_HOME"/threads/*.jsonl | head -n 1)" .jsonl; }
`

// Each script runs the built program in a mount namespace of its own.
func TestMishaps(t *testing.T) {
	paths, _ := filepath.Glob("testdata/mishaps/*.sh")
	if len(paths) == 0 {
		t.Fatal("no scripts")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			script, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			cmd := puppet.Start(t).Command("unshare", "--user", "--map-root-user", "--mount", "sh", "-c", mishapPrelude+string(script))
			cmd.Env = append(cmd.Env, "SCRATCH="+t.TempDir())
			out, err := cmd.CombinedOutput()
			if t.Logf("%s", out); err != nil {
				t.Error(err)
			}
		})
	}
}
