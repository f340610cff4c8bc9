package domain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
)

// Restoration tells the model of an undo or a redo. It names the same files for both, whichever way one moves.
func Restoration(redo bool, changes []protocol.FileUpdate) string {
	const most = 50
	var paths []string
	for _, change := range changes {
		if paths = append(paths, change.Path); change.Kind.MovePath != "" {
			paths = append(paths, change.Kind.MovePath)
		}
	}
	if slices.Sort(paths); len(paths) > most {
		paths = append(paths[:most], fmt.Sprintf("and %d more", len(paths)-most))
	}
	verb := map[bool]string{false: "undone", true: "restored"}[redo]
	return "The user has " + verb + " your changes to these files: " + strings.Join(paths, ", ")
}
