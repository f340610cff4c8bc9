package domain

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

var _ = register(Rule{
	ID:     "domain-io",
	Help:   "The layers in global.domainIO.layers touch no file, process, network or environment. Time and context are free. domainIO.forbid and domainIO.allow amend the list.",
	Remedy: "Logic without I/O needs no set-up to test. Take the data as an argument, or declare an interface that a later layer implements.",
	onFile: checkDomainIO,
})

func checkDomainIO(t *Tree, f *File) []finding {
	if t.policy.wires(f) {
		return nil
	}
	var findings []finding
	for _, use := range f.IO {
		findings = append(findings, f.found(use,
			fmt.Sprintf("layer %s uses %s, which reaches files, processes, the network or the environment", f.Place.Layer, use.Name),
			"take the data as an argument or return it, or declare an interface here and implement it in a layer that may do I/O"))
	}
	return findings
}

// findIO lists the uses of I/O in src, and whether a syntax error may hide some.
func findIO(f *File, src []byte) (uses []Mention, partial bool) {
	// The parser's resolution of names tells a package from a variable that shadows it.
	syntax, err := parser.ParseFile(token.NewFileSet(), "", src, parser.AllErrors)
	lines := cursor{src: src}
	report := func(name string, at token.Pos) {
		// An example function cannot do without fmt.Println.
		example := f.Test() && strings.HasPrefix(name, "fmt.Print")
		if !example && !slices.Contains(f.Place.Pure.Allow, name) && !slices.ContainsFunc(uses, func(m Mention) bool { return m.Name == name }) {
			uses = append(uses, lines.mention(name, int(at-syntax.FileStart)))
		}
	}
	selected := map[string][]*ast.Ident{} // by the name before the dot
	ast.Inspect(syntax, func(node ast.Node) bool {
		if sel, ok := node.(*ast.SelectorExpr); ok {
			if pkg, ok := sel.X.(*ast.Ident); ok && pkg.Obj == nil {
				selected[pkg.Name] = append(selected[pkg.Name], sel.Sel)
			}
		}
		return true
	})
	for _, spec := range syntax.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		access, known := f.Place.Pure.accessOf(importPath)
		if !known {
			continue
		}
		local := assumedName(importPath, func(name string) bool { return selected[name] != nil })
		if spec.Name != nil {
			local = spec.Name.Name
		}
		names := selected[local]
		if local == "." && !access.mostly {
			names = syntax.Unresolved
		}
		if access.mostly && len(names) == 0 {
			report(importPath, spec.Path.Pos())
		}
		for _, name := range names {
			if access.doesIO(name.Name) {
				report(importPath+"."+name.Name, name.Pos())
			}
		}
	}
	for _, name := range syntax.Unresolved {
		if name.Name == "print" || name.Name == "println" {
			report(name.Name, name.Pos())
		}
	}
	return uses, err != nil
}
