// Package worktree is how a thread gets a copy of a repository, and how its changes come back.
package worktree

import (
	"context"

	"github.com/lintel/lintel/contracts/protocol"
	patch "github.com/lintel/lintel/modules/patch/contract"
)

// Store holds the worktrees of one user. Several processes may share it. An id may be cut short as long as
// only one starts with it.
type Store interface {
	// Enter gives the copy of the folder origin in the worktree id, which it first makes from the present
	// files if need be. Nothing removes it until leave is called, which does so if nothing would be lost.
	Enter(ctx context.Context, id, origin string) (dir string, leave func() error, err error)
	// Holding gives the id of the worktree in which a folder lies, or "".
	Holding(dir string) string
	// Read gives CodeNotFound for a worktree that is not there.
	Read(ctx context.Context, id string) (protocol.Worktree, error)
	List(ctx context.Context, origin string) ([]protocol.Worktree, error)
	// Merge plans to bring a worktree's changes into the files of its origin, which is site.Dir. Where both
	// changed the same lines it gives a *patch.Refusal, or with markers plans to write both versions.
	// Call merged once the plan is applied.
	Merge(ctx context.Context, id string, site patch.Site, markers bool) (plan patch.Plan, merged func() error, err error)
	Remove(ctx context.Context, params protocol.WorktreeRemoveParams) error
}
