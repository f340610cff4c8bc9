package domain

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Package is the declarations of one package, for all the platforms whose files it is given.
type Package struct {
	files  []*ast.File
	broken bool
	// uses holds, by import path, the names that the declarations take from it, each with its number of type arguments.
	uses  map[string]map[string]int
	names map[string]string // the assumed name of each import
	// unnamed are imports that may be behind a name that nothing else explains.
	unnamed []string
}

// Add parses one more file of the package, unless no build includes it. It keeps no reference to src.
func (p *Package) Add(fset *token.FileSet, name string, src []byte) {
	if readHeader(src).ignored {
		return
	}
	file, err := parser.ParseFile(fset, name, src, parser.AllErrors|parser.SkipObjectResolution)
	if p.broken = p.broken || err != nil; file.Name.Name == "" {
		return
	}
	if p.files = append(p.files, file); p.uses == nil {
		p.uses, p.names = map[string]map[string]int{}, map[string]string{}
	}
	p.attribute(file.Imports, strip(file))
}

// Empty reports whether the package has no file.
func (p *Package) Empty() bool { return len(p.files) == 0 }

// strip drops what shapes no method set: bodies, the elements of tables and the lengths of arrays.
// It returns the qualified names that are left, by qualifier.
func strip(file *ast.File) map[string]map[string]int {
	qualified := map[string]map[string]int{}
	note := func(expr ast.Expr, arguments int) {
		if sel, ok := expr.(*ast.SelectorExpr); ok {
			if pkg, ok := sel.X.(*ast.Ident); ok {
				if qualified[pkg.Name] == nil {
					qualified[pkg.Name] = map[string]int{}
				}
				qualified[pkg.Name][sel.Sel.Name] = max(arguments, qualified[pkg.Name][sel.Sel.Name])
			}
		}
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			node.Body = nil
		case *ast.FuncLit:
			node.Body.List = nil
		case *ast.CompositeLit:
			node.Elts = nil
		case *ast.ArrayType:
			node.Len = nil
		case *ast.SelectorExpr:
			note(node, 0)
		case *ast.IndexExpr:
			note(node.X, 1)
		case *ast.IndexListExpr:
			note(node.X, len(node.Indices))
		}
		return true
	})
	return qualified
}

// attribute finds the import behind each qualifier, without reading the imported packages.
func (p *Package) attribute(imports []*ast.ImportSpec, qualified map[string]map[string]int) {
	claim := func(importPath, qualifier string) {
		if p.uses[importPath] == nil {
			p.uses[importPath] = map[string]int{}
		}
		maps.Copy(p.uses[importPath], qualified[qualifier])
		delete(qualified, qualifier)
	}
	var unclear, nameless []string
	for _, spec := range imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		switch base := path.Base(importPath); {
		case spec.Name != nil && spec.Name.Name == ".":
			p.unnamed = append(p.unnamed, importPath)
		case spec.Name != nil:
			claim(importPath, spec.Name.Name)
		case qualified[base] != nil:
			p.names[importPath] = base
			claim(importPath, base)
		default:
			unclear = append(unclear, importPath)
		}
	}
	for _, importPath := range unclear {
		if name := assumedName(importPath, func(name string) bool { return qualified[name] != nil }); name != "" {
			p.names[importPath] = name
			claim(importPath, name)
		} else {
			nameless = append(nameless, importPath)
		}
	}
	if len(qualified) > 0 {
		p.unnamed = append(p.unnamed, nameless...)
	}
}

// standIn is an imported package that has not been read. Each name that p uses is a type there, and
// hollow underlies them all, so that whatever depends on their content can be traced to the package.
func (p *Package) standIn(importPath, key string, hollow *types.Struct) *types.Package {
	name := p.names[importPath]
	if name == "" {
		name = strconv.Quote(importPath) // which no identifier can clash with
	}
	pkg := types.NewPackage(key, name)
	for _, used := range slices.Sorted(maps.Keys(p.uses[importPath])) {
		named := types.NewNamed(types.NewTypeName(token.NoPos, pkg, used, nil), hollow, nil)
		var parameters []*types.TypeParam
		for i := range p.uses[importPath][used] {
			parameters = append(parameters, types.NewTypeParam(types.NewTypeName(token.NoPos, pkg, fmt.Sprint("T", i), nil), types.NewInterfaceType(nil, nil).Complete()))
		}
		named.SetTypeParams(parameters)
		pkg.Scope().Insert(named.Obj())
	}
	pkg.MarkComplete()
	return pkg
}

// localPrefix turns a folder of the tree into a package's key. The key of any other package is its import path.
const localPrefix = "./"

// LocalFolder returns the folder of the tree that a package's key stands for, if it does.
func LocalFolder(key string) (dir string, local bool) { return strings.CutPrefix(key, localPrefix) }
