// Package governance is what the architecture policy says about a change that is not yet written,
// and about what commands have written.
package governance

import (
	"context"

	"github.com/lintel/lintel/contracts/protocol"
	prompt "github.com/lintel/lintel/modules/prompt/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
)

// Gate holds one thread to the policies that govern its workspace. Without a policy it lets
// everything pass. It is safe for concurrent use.
type Gate interface {
	// Begin reads the tree in the background, so that the turn's first edit need not wait for that.
	Begin(ctx context.Context, turn tools.Turn)
	// Judge is a tools.Gate. It refuses an edit that adds a violation, and asks about one that changes
	// a policy, adds to a baseline, puts code out of the rules' reach or cannot be checked.
	Judge(ctx context.Context, turn tools.Turn, action tools.Action) tools.Ruling
	// Settle compares the tree with how it was before the turn changed it, and prunes the baseline
	// entries that the turn mended. If the rules changed without a yes, it asks, once for each
	// content; until a person accepts them the approved rules hold, in later threads too.
	Settle(ctx context.Context, turn tools.Turn) protocol.ArchitectureCheck
	// Close lets go of the approved rules where the disk agrees with them. Call it once no command runs any more.
	Close() error
}

// Guide tells of the policy nearest to one working folder. Where there is none, Read, Since and
// Module give CodeNotFound. It is safe for concurrent use.
type Guide interface {
	// Read checks the code and sums it up by module.
	Read(ctx context.Context) (protocol.Architecture, error)
	// Infer draws up a policy and a baseline for the working folder, and writes nothing.
	Infer(ctx context.Context) (protocol.ArchitectureDraft, error)
	// Since compares the files with the last commit that ref and HEAD have in common.
	Since(ctx context.Context, ref string) (protocol.ArchitectureChange, error)
	// Module finds a module by its id or by a path in it.
	Module(ctx context.Context, name string) (Module, error)
	// Section is a short map of the modules. It reads only the policy, and has no text without one.
	Section(prompt.Situation) prompt.Section
	// Tools holds architecture_context, which is deferred while there is no policy.
	Tools() []tools.Tool
}

// Module is the ground of someone who works on one module.
type Module struct {
	ID string
	// Roots are its folders, and Nested those inside them that belong to other modules. All are absolute.
	Roots, Nested []string
	// Context is what to know before editing there.
	Context string
}
