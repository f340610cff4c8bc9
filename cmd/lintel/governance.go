package main

import (
	"context"
	"path/filepath"

	"github.com/lintel/lintel/contracts/protocol"
	policies "github.com/lintel/lintel/modules/governance/adapters"
	gates "github.com/lintel/lintel/modules/governance/app"
	governance "github.com/lintel/lintel/modules/governance/contract"
	patches "github.com/lintel/lintel/modules/patch/adapters"
	prompt "github.com/lintel/lintel/modules/prompt/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
	checker "github.com/lintel/lintel/tools/archcheck/adapters"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
)

func (s site) checkers() archcheck.Open { return checker.Cached(filepath.Join(s.home, "archcheck")) }

// gate takes a function that says whether commands still run in the background.
func (s site) gate(running func() bool) governance.Gate {
	return gates.New(policies.Disk{Home: s.home}, s.checkers(), patches.New(), running)
}

func (s site) guide() governance.Guide {
	return gates.NewGuide(policies.Disk{Home: s.home}, s.checkers(), checker.Infer, s.dir)
}

func (r rig) governanceTools() []tools.Tool { return r.guide().Tools() }

func (r rig) governanceSection() prompt.Section { return r.guide().Section() }

func (o *options) governanceHandlers() []protocol.Handler {
	return []protocol.Handler{
		guided(o, protocol.ArchitectureRead, governance.Guide.Read),
		guided(o, protocol.ArchitectureInfer, governance.Guide.Infer),
	}
}

func guided[R any](o *options, op protocol.Op[protocol.Place, R], ask func(governance.Guide, context.Context) (R, error)) protocol.Handler {
	return protocol.Handle(op, func(ctx context.Context, place protocol.Place) (none R, err error) {
		at, err := o.site(place.Cwd)
		if err != nil {
			return none, err
		}
		return ask(at.guide(), ctx)
	})
}
