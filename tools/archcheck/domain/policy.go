// Package domain holds the policy, the baseline, what is known of each source file, and the rules.
package domain

import (
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
)

// NoCap is the value of a cap that the policy leaves out.
const NoCap = math.MaxInt

// Policy is a policy file that has passed validation. Its paths are clean and use forward slashes.
// The tags of its fields are also the source of the policy's JSON Schema.
type Policy struct {
	Version    int         `yaml:"version" doc:"Always 1." required:""`
	Modules    []*Module   `yaml:"modules" doc:"The units of the architecture." required:""`
	Global     Global      `yaml:"global" doc:"What binds every module."`
	Exceptions []Exception `yaml:"exceptions" doc:"Rules that are lifted for some files, for a time."`

	syntax   ast.Node // to name the line of a fault
	byRoot   map[string]*Module
	byParent map[string]*Module // patterns, by the folder whose subfolders they match
	siblings siblings
}

// Module is one unit of the architecture. It has nothing to do with a Go module.
type Module struct {
	ID                string              `yaml:"id" doc:"Its name. With a *, the entry declares a module for each folder that its roots match." required:""`
	Roots             []string            `yaml:"roots" doc:"Its folders, from the policy's own. The longest root wins." required:""`
	Managed           bool                `yaml:"managed" doc:"Its rules apply even under managedOnly."`
	CompositionRoot   bool                `yaml:"compositionRoot" doc:"It may import any module, insides included."`
	Requires          []string            `yaml:"requires" doc:"The modules that it may import. A * matches any text."`
	PublicEntrypoints []string            `yaml:"publicEntrypoints" doc:"The packages that others may import. None means all."`
	Layers            map[string]string   `yaml:"layers" doc:"Each layer's folder under each root."`
	LayerOrder        []string            `yaml:"layerOrder" doc:"The layers, lowest first."`
	ThirdParty        []string            `yaml:"thirdParty" doc:"All that it may import from outside the repository and the standard library. Left out, anything."`
	LayerThirdParty   map[string][]string `yaml:"layerThirdParty" doc:"For a layer, a list that replaces thirdParty."`
	Owner             string              `yaml:"owner" doc:"A note for readers."`

	declaredBy *Module // the pattern that yielded it
}

// Global holds the settings that bind every module.
type Global struct {
	MaxFileLines        int      `yaml:"maxFileLines" doc:"The cap on a file's lines."`
	MaxContractLines    int      `yaml:"maxContractLines" doc:"The cap on the lines of each file of an entrypoint."`
	MaxPublicMethods    int      `yaml:"maxPublicMethods" doc:"The cap on what a module's entrypoints offer to call."`
	ForbidCycles        bool     `yaml:"forbidCycles" doc:"The rule cycle. On by default."`
	ForbidDeepImports   bool     `yaml:"forbidDeepImports" doc:"The rule deep-import. On by default."`
	ForbidContractLeaks bool     `yaml:"forbidContractLeaks" doc:"The rule contract-leak. On by default."`
	ManagedOnly         bool     `yaml:"managedOnly" doc:"Check only managed modules, and allow files that no module owns."`
	Exclude             []string `yaml:"exclude" doc:"Files and folders to leave out; * and ** work."`
	DomainIO            DomainIO `yaml:"domainIO" doc:"The rule domain-io."`
	Tests               Tests    `yaml:"tests" doc:"How _test.go files differ from the rest."`
}

func defaults() Global {
	return Global{
		MaxFileLines: NoCap, MaxContractLines: NoCap, MaxPublicMethods: NoCap,
		ForbidCycles: true, ForbidDeepImports: true, ForbidContractLeaks: true,
	}
}

// DomainIO says where the rule domain-io applies, and amends its list.
type DomainIO struct {
	Layers []string `yaml:"layers" doc:"The layers that may do no I/O. By default, domain."`
	Forbid []string `yaml:"forbid" doc:"More packages, or names such as time.Now, that count as I/O."`
	Allow  []string `yaml:"allow" doc:"Packages, or names such as os.Getenv, that do not."`
}

// Tests says how test files differ from the rest.
type Tests struct {
	CompositionRoot bool `yaml:"compositionRoot" doc:"Tests may wire real parts: no rule on imports or I/O binds them."`
	MaxFileLines    *int `yaml:"maxFileLines" doc:"A cap in place of global.maxFileLines."`
}

// wires reports whether f is a test that may import anything.
func (p *Policy) wires(f *File) bool { return p.Global.Tests.CompositionRoot && f.Test() }

func (m *Module) requires(id string) bool {
	return slices.ContainsFunc(m.Requires, func(pattern string) bool { return names(pattern, id) })
}

func (m *Module) mayImport(other *Module) bool {
	return m == other || m.CompositionRoot || m.requires(other.ID)
}

func (m *Module) layerNames() []string {
	if len(m.LayerOrder) > 0 {
		return m.LayerOrder
	}
	return slices.Collect(maps.Keys(m.Layers)) // one at most
}

// Place is what the policy says of one folder.
type Place struct {
	Dir      string
	Module   *Module   // nil where no module owns the folder
	Layer    string    // empty outside the layers
	Contract bool      // the folder is one of the module's entrypoints
	Checked  bool      // the module's rules apply
	Pure     *DomainIO // nil where I/O is allowed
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
	for p.rootedAt(root) == nil {
		parent := path.Dir(root)
		if parent == root {
			return Place{Dir: dir}
		}
		root = parent
	}
	m := p.rootedAt(root)
	place := Place{Dir: dir, Module: m, Contract: slices.Contains(m.PublicEntrypoints, dir), Checked: p.checks(m)}
	inRoot, _ := within(dir, root)
	shortest := math.MaxInt
	for name, folder := range m.Layers {
		if rest, ok := within(inRoot, folder); ok && depth(rest) < shortest {
			place.Layer, shortest = name, depth(rest)
		}
	}
	if place.Checked && place.Layer != "" && slices.Contains(p.Global.DomainIO.Layers, place.Layer) {
		place.Pure = &p.Global.DomainIO
	}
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
	return goSkips(path.Base(name)) || matchesAny(p.Global.Exclude, name)
}

func goSkips(base string) bool {
	return base[0] == '.' || base[0] == '_' || base == "testdata" || base == "vendor"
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
