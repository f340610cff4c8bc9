package app

import (
	"context"
	"path"

	"github.com/lintel/lintel/contracts/protocol"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
	"github.com/lintel/lintel/tools/archcheck/domain"
)

// trial is the outcome of the rules that an overlay can affect.
type trial struct {
	violations, evasions []protocol.Violation
	surfaces             []domain.Surface
}

// try runs those rules with the overlay in place, and leaves the tree as it was.
func (c *checker) try(ctx context.Context, overlay archcheck.Overlay) (trial, error) {
	tree := c.tree
	var present, touched []*domain.File
	for name, content := range overlay {
		if path.Base(name) == "go.mod" {
			continue
		}
		f := c.parseFile(name, content)
		old := c.tree.Put(name, f)
		defer c.tree.Put(name, old)
		touched = append(touched, &domain.File{Path: name, Place: c.policy.Place(path.Dir(name))})
		if f != nil {
			present = append(present, f)
		}
	}
	if goMods := goModsOf(overlay); len(goMods) > 0 {
		tree = tree.WithGoMods(goMods)
		present = tree.Files() // any import may lead elsewhere now
	}
	surfaces, err := c.disk.Measure(ctx, tree.Contracts(touched, false), overlay)
	if err != nil {
		return trial{}, err
	}
	return trial{tree.Violations(present, surfaces), tree.Evasions(overlay), surfaces}, nil
}

func goModsOf(overlay archcheck.Overlay) domain.GoMods {
	goMods := domain.GoMods{}
	for name, content := range overlay {
		if dir := path.Dir(name); path.Base(name) == "go.mod" {
			goMods[dir] = nil
			if content != nil {
				goMods[dir] = domain.ParseGoMod(dir, ".", content)
			}
		}
	}
	return goMods
}

func (c *checker) parseFile(name string, content []byte) *domain.File {
	if content == nil {
		return nil
	}
	return domain.ParseFile(name, c.policy.Place(path.Dir(name)), content)
}
