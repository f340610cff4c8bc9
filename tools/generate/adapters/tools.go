package adapters

import (
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/lintel/lintel/tools/generate/domain"
)

// toolsSchema defines the input of each tool whose name is a constant that reaches tools.Define, at once
// or through the parameters of other functions. Tools that share a name give a choice of inputs.
func toolsSchema(src *source) (*domain.Schema, error) {
	s, inputs := src.shaper(), map[string][]*domain.Schema{}
	s.inline = true
	define := src.find("modules/tools/contract").Types.Scope().Lookup("Define")
	indexCalls(src).trace(parameter{define, 0}, define.Type().(*types.Signature).TypeParams().At(0), func(name string, input types.Type) {
		inputs[name] = append(inputs[name], s.of(input, name))
	})
	root := &domain.Schema{Schema: draft, Title: "The inputs of Lintel's tools", Defs: map[string]*domain.Schema{}}
	for name, choices := range inputs {
		if root.Defs[name] = choices[0]; len(choices) > 1 {
			root.Defs[name] = &domain.Schema{AnyOf: choices}
		}
	}
	return root, s.err
}

// parameter is a place in the signature of a function, or of a variable that holds one.
type parameter struct {
	of    types.Object
	index int
}

type call struct {
	*ast.CallExpr
	info *types.Info
}

// callIndex knows who calls each function, and whose parameter each variable is.
type callIndex struct {
	calls      map[types.Object][]call
	parameters map[types.Object]parameter
}

func indexCalls(src *source) callIndex {
	index := callIndex{map[types.Object][]call{}, map[types.Object]parameter{}}
	for _, pkg := range src.packages {
		for _, file := range pkg.Syntax {
			for node := range ast.Preorder(file) {
				if expression, ok := node.(*ast.CallExpr); ok {
					index.add(call{expression, pkg.TypesInfo})
				}
			}
		}
	}
	return index
}

func (x callIndex) add(c call) {
	callee := typeutil.Callee(c.info, c.CallExpr)
	if callee == nil {
		return
	}
	x.calls[callee] = append(x.calls[callee], c)
	if signature, ok := callee.Type().(*types.Signature); ok {
		for i := range signature.Params().Len() {
			x.parameters[signature.Params().At(i)] = parameter{callee, i}
		}
	}
}

// trace finds the constants that are passed as name, and the type that input stands for with each.
func (x callIndex) trace(name parameter, input types.Type, found func(string, types.Type)) {
	for _, c := range x.calls[name.of] {
		if name.index >= len(c.Args) {
			continue
		}
		argument, input := c.Args[name.index], c.instantiate(input)
		variable, _ := argument.(*ast.Ident)
		if text := constantText(c.info, argument); text != "" {
			found(text, input)
		} else if outer, ok := x.parameters[c.info.Uses[variable]]; ok && outer != name {
			x.trace(outer, input, found)
		}
	}
}

// instantiate gives the type that this call passes for t, if t is a type parameter.
func (c call) instantiate(t types.Type) types.Type {
	generic, ok := t.(*types.TypeParam)
	if !ok {
		return t
	}
	for node := range ast.Preorder(c.Fun) {
		if name, ok := node.(*ast.Ident); ok && c.info.Instances[name].TypeArgs.Len() > generic.Index() {
			return c.info.Instances[name].TypeArgs.At(generic.Index())
		}
	}
	return t
}
