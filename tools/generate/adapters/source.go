// Package adapters reads Lintel's Go source and its releases, and writes what is generated.
package adapters

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"os"
	"strings"

	"golang.org/x/tools/go/packages"
)

// source is a set of type-checked packages, with their comments.
type source struct {
	fset     *token.FileSet
	packages []*packages.Package
	// docs holds the comment on each type, field, constant and variable, by the place of its name.
	docs map[token.Pos]string
}

func load(root string, patterns ...string) (*source, error) {
	s := &source{fset: token.NewFileSet(), docs: map[token.Pos]string{}}
	var err error
	s.packages, err = packages.Load(&packages.Config{
		Mode: packages.NeedName | packages.NeedImports | packages.NeedSyntax | packages.NeedTypes | packages.NeedTypesInfo,
		Dir:  root, Fset: s.fset, Env: append(os.Environ(), "CGO_ENABLED=0"),
	}, patterns...)
	for _, pkg := range s.packages {
		for _, fault := range pkg.Errors {
			err = errors.Join(err, fault)
		}
		for _, file := range pkg.Syntax {
			ast.Inspect(file, s.noteComments)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("load the source: %w", err)
	}
	return s, nil
}

func (s *source) noteComments(node ast.Node) bool {
	note := func(names []*ast.Ident, above, beside *ast.CommentGroup) {
		for _, name := range names {
			s.docs[name.Pos()] = strings.Join(strings.Fields(above.Text()+" "+beside.Text()), " ")
		}
	}
	switch node := node.(type) {
	case *ast.Field:
		note(node.Names, node.Doc, node.Comment)
	case *ast.GenDecl:
		above := node.Doc
		if node.Lparen.IsValid() {
			above = nil
		}
		for _, spec := range node.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				note([]*ast.Ident{spec.Name}, cmp.Or(spec.Doc, above), spec.Comment)
			case *ast.ValueSpec:
				note(spec.Names, cmp.Or(spec.Doc, above), spec.Comment)
			}
		}
	}
	return true
}

// find returns the package whose path ends in the given folder.
func (s *source) find(folder string) *packages.Package {
	for _, pkg := range s.packages {
		if strings.HasSuffix(pkg.PkgPath, "/"+folder) {
			return pkg
		}
	}
	panic("generate: " + folder + " was not loaded")
}

// eval resolves a type as the package would write it.
func (s *source) eval(pkg *packages.Package, expression string) (types.Type, error) {
	value, err := types.Eval(s.fset, pkg.Types, token.NoPos, expression)
	if err != nil {
		return nil, fmt.Errorf("find the type %s in %s: %w", expression, pkg.PkgPath, err)
	}
	return value.Type, nil
}

// constantText is the value of a constant string, and empty for any other expression.
func constantText(info *types.Info, expression ast.Expr) string {
	if value := info.Types[expression].Value; value != nil && value.Kind() == constant.String {
		return constant.StringVal(value)
	}
	return ""
}
