// Command generate writes all that is derived from Lintel's Go types: the JSON Schemas, the SDKs' types
// and methods, the protocol's reference page and the module graph. With "stale" or "breaking" it only checks.
package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/lintel/lintel/tools/generate/adapters"
)

func main() {
	var err error
	switch strings.Join(os.Args[1:], " ") {
	case "":
		err = adapters.Write(".")
	case "stale":
		err = adapters.CheckFresh(".")
	case "breaking":
		err = adapters.CheckCompatible(".", os.Stdout)
	default:
		fmt.Fprintln(os.Stderr, "usage: generate [stale | breaking]")
		os.Exit(2)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}
