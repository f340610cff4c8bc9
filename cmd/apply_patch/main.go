// Command apply_patch applies a patch, given as its argument or on standard input, in the current folder.
package main

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/lintel/lintel/modules/patch/adapters"
	patch "github.com/lintel/lintel/modules/patch/contract"
	version "github.com/lintel/lintel/modules/version/contract"
)

const usage = `Usage: apply_patch [PATCH | --version]

Applies PATCH, or the patch on standard input. Every file changes, or none does.

  *** Begin Patch
  *** Update File: main.go
  @@ func main() {
  -	old()
  +	new()
  *** Add File: notes.txt
  +first line
  *** Delete File: unused.txt
  *** End Patch
`

func main() {
	// The program mostly ends before collecting would pay.
	debug.SetGCPercent(400)
	source, err := input(os.Args[1:])
	switch {
	case source == "-h" || source == "--help":
		fmt.Print(usage)
		return
	case source == "--version":
		fmt.Println("apply_patch version", version.Running())
		return
	case err == nil && source == "":
		fmt.Fprint(os.Stderr, "apply_patch: expected one patch\n\n", usage)
		os.Exit(2)
	case err == nil:
		err = apply(source)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "apply_patch:", err)
		os.Exit(1)
	}
}

// input returns the patch, which is empty if the program was used wrongly.
func input(args []string) (string, error) {
	if len(args) > 1 {
		return "", nil
	}
	if len(args) == 1 && args[0] != "-" {
		return args[0], nil
	}
	if info, err := os.Stdin.Stat(); len(args) == 0 && err == nil && info.Mode()&os.ModeCharDevice != 0 {
		return "", nil
	}
	source, err := io.ReadAll(io.LimitReader(os.Stdin, patch.MaxPatchSize+1))
	return string(source), err
}

func apply(source string) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	engine := adapters.New()
	plan, err := engine.Plan(patch.Site{Dir: dir}, source)
	if err != nil {
		return err
	}
	// An interrupt must not stop the writes half-way.
	signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	if err := engine.Apply(plan); err != nil {
		return err
	}
	fmt.Print(plan.Summary())
	return nil
}
