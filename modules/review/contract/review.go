// Package review is how a change is put before a reviewer, and how its findings are checked and shown.
package review

import (
	"context"

	"github.com/lintel/lintel/contracts/protocol"
)

// Tool names the tool that reviews a change. Its arguments are a protocol.ReviewTarget.
const Tool = "review"

// Effect says what the files in a folder have done to its architecture since a commit. It gives
// CodeNotFound where there is no policy. What it caches belongs in the folder scratch, if that is not empty.
type Effect func(ctx context.Context, dir, commit, scratch string) (protocol.ArchitectureChange, error)
