package app

import (
	"context"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
)

func (c *checker) Outline(budget int) string { return c.policy.Outline(budget) }

func (c *checker) Describe(ctx context.Context) (protocol.Architecture, error) {
	report, surfaces, err := c.check(ctx, true)
	if err != nil {
		return protocol.Architecture{}, err
	}
	described := c.tree.Describe(surfaces, report)
	described.Root = c.root
	return described, nil
}

func (c *checker) Brief(ctx context.Context, module string, budget int) (archcheck.Briefing, error) {
	report, surfaces, err := c.check(ctx, true)
	if err != nil {
		return archcheck.Briefing{}, err
	}
	m, err := c.tree.Find(module)
	if err != nil {
		return archcheck.Briefing{}, err
	}
	described := c.tree.Describe(surfaces, report)
	briefing := archcheck.Briefing{Module: m.ID, Roots: slices.Clone(m.Roots), Text: c.tree.Briefing(m, described, surfaces, budget)}
	for _, other := range described.Modules {
		for _, dir := range other.Roots {
			if other.ID != m.ID && slices.ContainsFunc(m.Roots, func(root string) bool { return root == "." || strings.HasPrefix(dir, root+"/") }) {
				briefing.Nested = append(briefing.Nested, dir)
			}
		}
	}
	return briefing, nil
}
