package domain

import (
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
)

// Tallied puts the counts of a change's lines in the place of its diff, which is too large to keep with a turn.
func Tallied(change protocol.FileUpdate) protocol.FileUpdate {
	inHunk := false
	for line := range strings.Lines(change.Diff) {
		switch {
		case line[0] == '@' || line[0] == 'd': // a hunk's header, or a file's
			inHunk = line[0] == '@'
		case inHunk && line[0] == '+':
			change.Added++
		case inHunk && line[0] == '-':
			change.Removed++
		}
	}
	change.Diff = ""
	return change
}
