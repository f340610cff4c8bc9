package main

import (
	"context"
	"path/filepath"

	"github.com/lintel/lintel/contracts/protocol"
	policies "github.com/lintel/lintel/modules/governance/adapters"
	gates "github.com/lintel/lintel/modules/governance/app"
	governance "github.com/lintel/lintel/modules/governance/contract"
	patches "github.com/lintel/lintel/modules/patch/adapters"
	checker "github.com/lintel/lintel/tools/archcheck/adapters"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
)

func (s site) checkers() archcheck.Open { return checker.Cached(filepath.Join(s.home, "archcheck")) }

// gate takes a function that says whether commands still run in the background.
func (s site) gate(running func() bool, addDirs ...string) governance.Gate {
	return gates.New(policies.Disk{Home: s.home}, s.checkers(), patches.New(), running, addDirs...)
}

func (s site) guide() governance.Guide {
	return gates.NewGuide(policies.Disk{Home: s.home}, s.checkers(), checker.Infer, s.dir)
}

func (o *options) governanceHandlers() []protocol.Handler {
	return []protocol.Handler{
		placed(o.site, protocol.ArchitectureRead, func(ctx context.Context, at site, _ protocol.Place) (protocol.Architecture, error) {
			return at.guide().Read(ctx)
		}),
		placed(o.site, protocol.ArchitectureInfer, func(ctx context.Context, at site, _ protocol.Place) (protocol.ArchitectureDraft, error) {
			return at.guide().Infer(ctx)
		}),
	}
}
