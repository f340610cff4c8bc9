//go:build integration && linux

package integration

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/lintel/lintel/test/programs"
	server "github.com/lintel/lintel/tools/scripted/adapters"
	scripted "github.com/lintel/lintel/tools/scripted/contract"
)

// fullDisk runs in a mount namespace of its own, with the state folder on a small tmpfs.
const fullDisk = `
set -eux
mount -t tmpfs -o size=2m,mode=700 tmpfs "$LINTEL_HOME"
printf %s "$SETTINGS" > "$LINTEL_HOME/config.yaml"
lintel exec first-prompt
log=$(echo "$LINTEL_HOME"/threads/*.jsonl)
id=$(basename "$log" .jsonl)

if cat /dev/zero > "$LINTEL_HOME/filler"; then exit 1; fi
if lintel exec resume "$id" "$(seq 2000)" 2> errors; then exit 1; fi
grep 'no space left' errors
test -n "$(tail -c 1 "$log")" # the last line is torn
if lintel exec new-thread 2> errors; then exit 1; fi
grep 'no space left' errors
lintel threads --search first-prompt | grep "$id"
lintel export "$id" | grep first-prompt

rm "$LINTEL_HOME/filler"
lintel exec resume "$id" last-prompt
test -s "$log.torn"
lintel replay "$id" | grep last-prompt
test "$(ls "$LINTEL_HOME/threads" | wc -l)" = 2
`

func TestFullDisk(t *testing.T) {
	model, err := server.Start(scripted.Reply{Text: "One."}, scripted.Reply{Text: "Two."})
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("unshare", "--user", "--map-root-user", "--mount", "sh", "-c", fullDisk)
	cmd.Dir = t.TempDir()
	cmd.Env = append(os.Environ(),
		"LINTEL_HOME="+t.TempDir(), "HOME="+t.TempDir(), "PATH="+programs.Dir(t)+string(filepath.ListSeparator)+os.Getenv("PATH"),
		fmt.Sprintf("SETTINGS=model: test/scripted\nmodel_context_window: 200000\nproviders:\n  test: {wire: chat, base_url: %q}\n", model.URL()))
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
	if err := model.Close(); err != nil {
		t.Error(err)
	}
}
