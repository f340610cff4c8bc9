// Package adapters runs commands through two helpers, both of them this same binary.
//
// A keeper is the parent of one command. It reports the exit, stays while anything that the command
// started is alive, and ends all of it when its standard input closes. On Linux a holder owns a
// thread's namespaces and starts the keepers of confined commands inside them. Each helper lives by
// a descriptor that only the agent holds, so it cleans up however the agent dies.
package adapters

import (
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

// A helper knows its role by the name that it is started under.
const (
	keeperName = "lintel-sandbox-keeper"
	holderName = "lintel-sandbox-holder"
)

// Reenter returns only if this process is not a helper. main and TestMain must call it first.
func Reenter() {
	switch os.Args[0] {
	case keeperName:
		keep()
	case holderName:
		hold()
	default:
		return
	}
	syscall.Exit(0) // os.Exit would linger for a second under the race detector
}

// helper prepares this binary to run in a role, with an empty environment.
func helper(name string) *exec.Cmd {
	cmd := &exec.Cmd{Path: "/proc/self/exe", Args: []string{name}, Env: []string{}, SysProcAttr: detached()}
	if runtime.GOOS != "linux" { // there, the link outlives an upgrade of the binary
		cmd.Path, cmd.Err = os.Executable()
	}
	return cmd
}
