package adapters

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/packages"
)

// loadedPackage is what go/packages knows of everything that one folder imports.
type loadedPackage struct {
	types   map[string]*types.Package // by import path
	inputs  []string                  // the folders and files, outside the module cache, that they come from
	missing string                    // an import, direct or not, whose source is absent
	err     error
}

func (l *loadedPackage) Import(importPath string) (*types.Package, error) {
	if pkg := l.types[importPath]; pkg != nil {
		return pkg, nil
	}
	return nil, errors.New("not loaded")
}

// loadPackages has an entry for each folder. It runs the go command once for each workspace or lone module.
func loadPackages(ctx context.Context, folders []string, v *view) map[string]*loadedPackage {
	groups := map[build][]string{}
	for _, folder := range folders {
		b := buildOf(folder)
		groups[b] = append(groups[b], folder)
	}
	loaded := map[string]*loadedPackage{}
	for b, group := range groups {
		roots, err := b.load(ctx, group, v)
		for _, folder := range group {
			l := &loadedPackage{err: err, types: map[string]*types.Package{}, inputs: []string{filepath.Join(b.dir, "go.work")}}
			loaded[folder] = l
			if i := slices.IndexFunc(roots, func(p *packages.Package) bool { return p.Dir == folder }); i >= 0 {
				packages.Visit(roots[i:i+1], nil, func(p *packages.Package) { l.note(p, p == roots[i]) })
			}
		}
	}
	return loaded
}

func (l *loadedPackage) note(p *packages.Package, root bool) {
	if m := p.Module; m != nil && (m.Main || m.Replace != nil && m.Replace.Version == "") {
		l.inputs = append(l.inputs, p.Dir, m.GoMod)
	}
	if len(p.GoFiles) > 0 || p.PkgPath == "unsafe" {
		l.types[p.PkgPath] = p.Types
	} else if !root {
		l.missing = p.ID
	}
}

// build is a folder in which to run the go command, and the value of GOWORK there.
type build struct{ dir, work string }

// buildOf uses the nearest go.work only if it lists the folder's module; the go command would refuse otherwise.
func buildOf(folder string) build {
	module := findUp(folder, "go.mod")
	if home := findUp(folder, "go.work"); home != "" {
		name := filepath.Join(home, "go.work")
		data, _ := os.ReadFile(name)
		work, err := modfile.ParseWork(name, data, nil)
		if err != nil || slices.ContainsFunc(work.Use, func(use *modfile.Use) bool {
			return filepath.Join(home, use.Path) == module || filepath.Clean(use.Path) == module
		}) {
			return build{home, name}
		}
	}
	return build{module, "off"}
}

func (b build) load(ctx context.Context, folders []string, v *view) ([]*packages.Package, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return nil, errors.New("there is no go command on PATH; install Go")
	}
	if b.dir == "" {
		return nil, errors.New("the contract is in no Go module; add a go.mod")
	}
	overlay := map[string][]byte{}
	for name, content := range v.overlay {
		if content != nil {
			overlay[name] = content
		} else if strings.HasSuffix(name, ".go") {
			overlay[name] = []byte("//go:build ignore\n\npackage deleted\n") // go/packages cannot delete
		}
	}
	roots, err := packages.Load(&packages.Config{
		Context: ctx, Dir: b.dir, Overlay: overlay, ParseFile: parseDeclarations,
		// With NeedDeps the types come from source, so nothing is compiled and broken code still loads.
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedTypes | packages.NeedModule,
		// Nothing is downloaded, private modules included; go.mod is not rewritten; no C compiler or driver runs.
		Env: append(os.Environ(), "GOPROXY=off", "GONOPROXY=none", "GOFLAGS=-buildvcs=false", "CGO_ENABLED=0",
			"GOPACKAGESDRIVER=off", "GO111MODULE=on", "GOWORK="+b.work),
	}, folders...)
	if err == nil && len(roots) == 0 {
		err = errors.New("it lists no package")
	}
	if err != nil {
		return nil, fmt.Errorf("the go command failed: %s", strings.Join(strings.Fields(err.Error()), " "))
	}
	return roots, nil
}

// parseDeclarations drops the bodies of functions and tables, which shape no type and are most of the type checker's work.
func parseDeclarations(fset *token.FileSet, name string, src []byte) (*ast.File, error) {
	file, err := parser.ParseFile(fset, name, src, parser.AllErrors|parser.SkipObjectResolution)
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			node.Body = nil
			return false
		case *ast.FuncLit:
			node.Body.List = nil
		case *ast.CompositeLit:
			if array, ok := node.Type.(*ast.ArrayType); !ok || array.Len == nil {
				node.Elts = nil
			}
		}
		return true
	})
	return file, err
}
