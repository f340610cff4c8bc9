package app

import (
	"context"
	"fmt"

	"github.com/lintel/lintel/contracts/protocol"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
	"github.com/lintel/lintel/tools/archcheck/domain"
)

// Infer draws up a policy for the tree, and the baseline under which the tree passes it.
func Infer(ctx context.Context, disk Disk) (archcheck.Rules, error) {
	tree, err := disk.Scan(ctx, domain.Blank())
	if err != nil {
		return archcheck.Rules{}, err
	}
	policy, err := tree.Infer()
	if err != nil {
		return archcheck.Rules{}, err
	}
	c := &checker{disk: disk, policy: policy}
	_, surfaces, err := c.check(ctx, true)
	if err != nil {
		return archcheck.Rules{}, err
	}
	policy.CapMethods(surfaces)
	// The baseline comes from the text, so that it is right for what is written.
	text := policy.Draft()
	if c.policy, err = domain.ParsePolicy(text); err != nil {
		return archcheck.Rules{}, fmt.Errorf("read the inferred policy: %w", err)
	}
	report, err := c.Check(ctx)
	if err != nil {
		return archcheck.Rules{}, err
	}
	baseline, refused := domain.Accept(report.Violations)
	if len(refused) > 0 {
		return archcheck.Rules{}, protocol.Errorf(protocol.CodeFailed, "no policy can be inferred while imports do not parse:\n%s", refused[0])
	}
	return archcheck.Rules{Policy: text, Baseline: baseline.Encode()}, nil
}
