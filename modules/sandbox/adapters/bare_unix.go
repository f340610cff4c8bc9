//go:build linux || darwin

package adapters

import (
	"os"

	"github.com/lintel/lintel/contracts/protocol"
	sandbox "github.com/lintel/lintel/modules/sandbox/contract"
	"github.com/lintel/lintel/modules/sandbox/domain"
)

// bare is what the enclosures without namespaces have in common: rules on real paths, and no holder.
type bare struct {
	layout *layout
	lock   *os.File
}

func (b *bare) ensure() (fresh bool, err error) {
	if b.lock != nil {
		return false, nil
	}
	if b.lock, err = claimPrivate(b.layout.private, b.layout.temp(), b.layout.shared()); err != nil {
		return false, err
	}
	return true, os.MkdirAll(b.layout.lastingCache(), 0o700)
}

func (b *bare) plan(level protocol.SandboxMode, masks []string) plan {
	rules := append(b.layout.rules(level, masks), domain.Rule{Path: b.layout.lastingCache(), Access: sandbox.Writable})
	return plan{
		spawn: spawnDirectly, variables: b.layout.variables(false),
		confinement: &confinement{Mounts: rules, Temp: b.layout.temp(), Landlock: landlockVersion()},
	}
}

func (b *bare) close() error {
	if b.lock == nil {
		return nil
	}
	defer b.lock.Close()
	return removeAll(b.layout.private)
}
