package app

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	governance "github.com/lintel/lintel/modules/governance/contract"
	prompt "github.com/lintel/lintel/modules/prompt/contract"
	tools "github.com/lintel/lintel/modules/tools/contract"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
)

// The most that the model is told, in bytes: always, and when it asks about a module.
const (
	outlineBudget  = 2000
	briefingBudget = 6000
)

type guide struct {
	disk  Disk
	open  archcheck.Open
	infer archcheck.Infer
	dir   string
}

// NewGuide makes the guide to the working folder dir.
func NewGuide(disk Disk, open archcheck.Open, infer archcheck.Infer, dir string) governance.Guide {
	return guide{disk, open, infer, dir}
}

// rules loads the nearest approved rules: above the working folder, or else just below it.
func (g guide) rules() (approved, error) {
	roots := g.disk.Above(g.dir)
	if len(roots) == 0 {
		roots = g.disk.Below(g.dir)
	}
	for _, root := range roots {
		a := approved{disk: g.disk, open: g.open, root: root}
		if a.load(); a.checker != nil || a.broken != nil {
			return a, a.broken
		}
	}
	return approved{}, protocol.Errorf(protocol.CodeNotFound, "no %s governs %s; \"archcheck init\" writes one", archcheck.PolicyFile, g.dir)
}

func (g guide) Read(ctx context.Context) (protocol.Architecture, error) {
	a, err := g.rules()
	if err != nil {
		return protocol.Architecture{}, err
	}
	return a.checker.Describe(ctx)
}

func (g guide) Infer(ctx context.Context) (protocol.ArchitectureDraft, error) {
	rules, err := g.infer(ctx, g.dir)
	return protocol.ArchitectureDraft{Root: g.dir, Policy: string(rules.Policy), Baseline: string(rules.Baseline)}, err
}

// Since goes by the rules on the disk, approved or not: they are part of the change.
func (g guide) Since(ctx context.Context, ref string) (protocol.ArchitectureChange, error) {
	a, err := g.rules()
	if err != nil {
		return protocol.ArchitectureChange{}, err
	}
	found, err := g.disk.Rules(a.root)
	if err != nil {
		return protocol.ArchitectureChange{}, err
	}
	checker, err := g.open(a.root, found)
	if err != nil {
		return protocol.ArchitectureChange{}, err
	}
	return checker.Since(ctx, ref)
}

func (g guide) Module(ctx context.Context, name string) (governance.Module, error) {
	a, err := g.rules()
	if err != nil {
		return governance.Module{}, err
	}
	if rel, err := filepath.Rel(a.root, name); err == nil {
		name = rel
	}
	briefing, err := a.checker.Brief(ctx, filepath.ToSlash(name), briefingBudget)
	absolute := func(dirs []string) (paths []string) {
		for _, dir := range dirs {
			paths = append(paths, filepath.Join(a.root, dir))
		}
		return paths
	}
	return governance.Module{ID: briefing.Module, Roots: absolute(briefing.Roots), Nested: absolute(briefing.Nested), Context: briefing.Text}, err
}

func (g guide) Section(s prompt.Situation) prompt.Section {
	section := prompt.Section{Name: "architecture"}
	if a, err := g.rules(); err == nil {
		policy, _ := filepath.Rel(g.dir, filepath.Join(a.root, archcheck.PolicyFile)) // both are absolute
		section.Text = "An edit that breaks " + filepath.ToSlash(policy) + " is refused."
		if !s.ReadOnly && s.Module == "" { // a module's own subagent is given that context
			section.Text += " Call architecture_context before you add to a module."
		}
		section.Text += "\n" + a.checker.Outline(outlineBudget)
	}
	return section
}

func (g guide) Tools() []tools.Tool {
	type input struct {
		Module string `json:"module" jsonschema:"A module's id, or a path in it from the policy's folder"`
	}
	tool := tools.Define("architecture_context",
		"Tells what a module may import, its layers, its contract and its room under the size caps.",
		func(_ context.Context, _ tools.Turn, in input) (tools.Action, error) {
			return tools.Action{Run: func(ctx context.Context, _ tools.Grant) (tools.Result, error) {
				module, err := g.Module(ctx, in.Module)
				var folders []string
				for _, root := range module.Roots {
					folder, _ := filepath.Rel(g.dir, root) // both are absolute
					folders = append(folders, filepath.ToSlash(folder)+"/")
				}
				return tools.Result{Text: module.Context, Summary: strings.Join(folders, " ")}, err
			}}, nil
		})
	tool.ReadOnly, tool.Parallel = true, true
	if a, _ := g.rules(); a.root == "" {
		tool.Exposure = tools.Deferred
	}
	return []tools.Tool{tool}
}
