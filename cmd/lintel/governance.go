package main

import (
	"path/filepath"

	policies "github.com/lintel/lintel/modules/governance/adapters"
	gates "github.com/lintel/lintel/modules/governance/app"
	governance "github.com/lintel/lintel/modules/governance/contract"
	patches "github.com/lintel/lintel/modules/patch/adapters"
	tools "github.com/lintel/lintel/modules/tools/contract"
	checker "github.com/lintel/lintel/tools/archcheck/adapters"
)

// gate takes a function that says whether commands still run in the background.
func (s site) gate(func() bool) governance.Gate {
	return gates.New(policies.Disk{Home: s.home}, checker.Cached(filepath.Join(s.home, "archcheck")), patches.New())
}

func (r rig) governanceTools() []tools.Tool { return nil }
