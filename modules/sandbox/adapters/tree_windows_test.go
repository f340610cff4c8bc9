package adapters_test

import (
	"os"
	"strings"
	"testing"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/modules/sandbox/adapters"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

func TestMain(m *testing.M) {
	adapters.Reenter()
	os.Exit(m.Run())
}

func TestAFinishedCommandLeavesNoJob(t *testing.T) {
	box := adapters.Open(sandbox.Scope{Workspace: t.TempDir()})
	defer box.Close()
	for id := 1; id <= 10; id++ {
		var output strings.Builder
		process, err := box.Start(t.Context(), sandbox.Command{
			Job: protocol.Job{ID: id}, Argv: []string{"cmd", "/c", "echo said& exit 7"}, Level: protocol.SandboxFullAccess, Output: &output,
		})
		if err != nil {
			t.Fatal(err)
		}
		if code, err := process.Wait(); code != 7 || err != nil || output.String() != "said\r\n" || len(box.Jobs()) > 0 {
			t.Errorf("got code %d, %v, output %q and the jobs %v", code, err, output.String(), box.Jobs())
		}
	}
}
