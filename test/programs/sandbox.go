package programs

import (
	"fmt"
	"os"

	sandboxes "github.com/lintel/lintel/modules/sandbox/adapters"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
)

// NeedSandbox ends a package's tests where commands cannot be confined, since they would wait for approvals
// that nobody gives. CI and an agent get a failure, so that neither takes them for passed. Call it from TestMain.
func NeedSandbox() {
	sandboxes.Reenter()
	err := confines()
	switch {
	case err == nil:
		return
	case os.Getenv("SANDBOXED_BY") != "":
		fmt.Println("These tests start sandboxes of their own, so run them outside this one.")
	case os.Getenv("CI") != "":
		fmt.Println("These tests need a sandbox:", err)
	default:
		fmt.Println("Skipped, since these tests need a sandbox:", err)
		os.Exit(0)
	}
	os.Exit(1)
}

func confines() error {
	dir, err := os.MkdirTemp("", "lintel-probe")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	box := sandboxes.Open(sandbox.Scope{Workspace: dir})
	defer box.Close()
	return box.Confines()
}
