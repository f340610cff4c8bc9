// Command validate checks a folder of protocol traces against contracts/schema/protocol.json. It fails if a
// message is invalid, or if an operation or event is missing from them all. Run it at the repository's root.
package main

import (
	"fmt"
	"os"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: validate FOLDER")
		os.Exit(2)
	}
	if err := run("contracts/schema/protocol.json", os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(schemaPath, folder string) error {
	s, err := readSchema(schemaPath)
	if err != nil {
		return err
	}
	a := newAudit(s)
	if err := a.folder(os.DirFS(folder)); err != nil {
		return err
	}
	fmt.Printf("%d messages of %d processes, with %d of %d operations and events; %d requests were wrong, and refused\n",
		a.messages, a.files, len(a.seen), len(s.results)+len(s.events), a.refused)
	return a.verdict()
}
