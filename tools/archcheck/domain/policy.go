// Package domain holds the policy, the baseline, what is known of each source file, and the rules.
package domain

import (
	"math"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/goccy/go-yaml/ast"
)

// NoCap is the value of a cap that the policy leaves out.
const NoCap = math.MaxInt

// Policy is a policy file that has passed validation. Its paths are clean and use forward slashes.
type Policy struct {
	Version int       `yaml:"version"`
	Modules []*Module `yaml:"modules"`
	Global  Global    `yaml:"global"`

	syntax ast.Node // to name the line of a fault
	byRoot map[string]*Module
}

// Module is one unit of the architecture. It has nothing to do with a Go module.
type Module struct {
	ID                string            `yaml:"id"`
	Roots             []string          `yaml:"roots"`
	Managed           bool              `yaml:"managed"`
	CompositionRoot   bool              `yaml:"compositionRoot"`
	Requires          []string          `yaml:"requires"`
	PublicEntrypoints []string          `yaml:"publicEntrypoints"`
	Layers            map[string]string `yaml:"layers"`
	LayerOrder        []string          `yaml:"layerOrder"`
	Owner             string            `yaml:"owner"`
}

// Global holds the settings that bind every module.
type Global struct {
	MaxFileLines      int      `yaml:"maxFileLines"`
	MaxContractLines  int      `yaml:"maxContractLines"`
	MaxPublicMethods  int      `yaml:"maxPublicMethods"`
	ForbidCycles      bool     `yaml:"forbidCycles"`
	ForbidDeepImports bool     `yaml:"forbidDeepImports"`
	ManagedOnly       bool     `yaml:"managedOnly"`
	Exclude           []string `yaml:"exclude"`
	DomainIO          DomainIO `yaml:"domainIO"`
}

// DomainIO says where the rule domain-io applies.
type DomainIO struct {
	Layers []string `yaml:"layers"`
}

// Place is what the policy says of one folder.
type Place struct {
	Dir      string
	Module   *Module // nil where no module owns the folder
	Layer    string  // empty outside the layers
	Contract bool    // the folder is one of the module's entrypoints
	Checked  bool    // the module's rules apply
	Pure     bool    // I/O is forbidden
}

// Public reports whether other modules may import the folder.
func (p Place) Public() bool {
	return p.Contract || p.Module == nil || len(p.Module.PublicEntrypoints) == 0
}

func (p Place) moduleID() string {
	if p.Module == nil {
		return ""
	}
	return p.Module.ID
}

// Place finds the owner of dir. The longest root wins, and within it the longest layer folder.
func (p *Policy) Place(dir string) Place {
	root := dir
	for p.byRoot[root] == nil {
		parent := path.Dir(root)
		if parent == root {
			return Place{Dir: dir}
		}
		root = parent
	}
	m := p.byRoot[root]
	place := Place{Dir: dir, Module: m, Contract: slices.Contains(m.PublicEntrypoints, dir), Checked: p.checks(m)}
	inRoot, _ := within(dir, root)
	shortest := math.MaxInt
	for name, folder := range m.Layers {
		if rest, ok := within(inRoot, folder); ok && depth(rest) < shortest {
			place.Layer, shortest = name, depth(rest)
		}
	}
	place.Pure = place.Checked && place.Layer != "" && slices.Contains(p.Global.DomainIO.Layers, place.Layer)
	return place
}

func (p *Policy) checks(m *Module) bool { return m.Managed || !p.Global.ManagedOnly }

func (p *Policy) module(id string) *Module {
	for _, m := range p.Modules {
		if m.ID == id {
			return m
		}
	}
	return nil
}

// Skips reports whether Go or the policy leaves out this file or folder, given that its parent is read.
func (p *Policy) Skips(name string) bool {
	base := path.Base(name)
	if base[0] == '.' || base[0] == '_' || base == "testdata" || base == "vendor" {
		return true
	}
	return slices.ContainsFunc(p.Global.Exclude, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, name)
	})
}

// within returns name as seen from dir, if it is dir or lies under it by whole segments.
func within(name, dir string) (rest string, ok bool) {
	switch {
	case dir == ".":
		return name, true
	case name == dir:
		return ".", true
	case len(name) > len(dir) && name[len(dir)] == '/' && strings.HasPrefix(name, dir):
		return name[len(dir)+1:], true
	}
	return "", false
}

func depth(name string) int {
	if name == "." {
		return 0
	}
	return strings.Count(name, "/") + 1
}
