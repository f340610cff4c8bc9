// Package governance is what the architecture policy says about a change that is not yet written,
// and about what commands have written.
package governance

import (
	"context"

	"github.com/lintel/lintel/contracts/protocol"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// Gate holds one thread to the policies that govern its workspace. Without a policy it lets
// everything pass. It is safe for concurrent use.
type Gate interface {
	// Judge is a tools.Gate. It refuses an edit that adds a violation, and asks about one that changes
	// a policy, adds to a baseline or cannot be checked.
	Judge(ctx context.Context, turn tools.Turn, action tools.Action) tools.Ruling
	// Settle compares the tree with how it was before the turn's first change, and prunes the baseline
	// entries that the turn mended. If the rules changed without a yes, it asks, once for each
	// content; until a person accepts them the approved rules hold, in later threads too.
	Settle(ctx context.Context, turn tools.Turn) protocol.ArchitectureCheck
}
