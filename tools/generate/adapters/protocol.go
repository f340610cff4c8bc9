package adapters

import (
	"go/ast"
	"go/types"
	"maps"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/lintel/lintel/contracts/protocol"
	"github.com/lintel/lintel/tools/generate/domain"
)

const draft = "https://json-schema.org/draft/2020-12/schema"

// tables joins the protocol's tables, as the program sees them, to their source.
type tables struct {
	*shaper
	pkg *packages.Package
}

func protocolSchema(src *source) (*domain.Schema, error) {
	t := tables{src.shaper(), src.find("contracts/protocol")}
	items, events := t.union(domain.Item), t.union(domain.Event)
	for _, tag := range slices.Sorted(maps.Keys(protocol.ItemTypes)) {
		items.OneOf = append(items.OneOf, t.item(tag, t.reflected(reflect.TypeOf(protocol.ItemTypes[tag]))))
	}
	for _, method := range slices.Sorted(maps.Keys(protocol.EventTypes)) {
		events.OneOf = append(events.OneOf, t.event(method, t.reflected(reflect.TypeOf(protocol.EventTypes[method]))))
	}
	t.define(domain.Methods, "the table of operations", t.methods)
	t.of(t.lookUp("Error"), "")
	return &domain.Schema{Schema: draft, Title: "Lintel's protocol", Defs: t.defs}, t.err
}

func (t tables) lookUp(expression string) types.Type {
	found, err := t.eval(t.pkg, expression)
	if err != nil {
		t.fail("%w", err)
		return types.NewStruct(nil, nil)
	}
	return found
}

func (t tables) reflected(r reflect.Type) types.Type {
	return t.lookUp(strings.NewReplacer(t.pkg.PkgPath+".", "", t.pkg.Name+".", "", "json.RawMessage", "JSON").Replace(r.String()))
}

func (t tables) doc(of types.Type) string {
	if named, ok := of.(*types.Named); ok {
		return t.docs[named.Obj().Pos()]
	}
	return ""
}

// union defines a type that encodes itself as one of several. The caller adds the members.
func (t tables) union(name string) *domain.Schema {
	goType := t.lookUp(name)
	t.define(name, goType.String(), func() *domain.Schema { return &domain.Schema{Description: t.doc(goType)} })
	return t.defs[name]
}

// joined describes a union's head and a member's body in one object.
func (t tables) joined(name, head string, body types.Type) *domain.Schema {
	fields, ok := body.Underlying().(*types.Struct)
	if !ok {
		t.fail("%s is in a table of types, so it must be a struct", body)
		fields = types.NewStruct(nil, nil)
	}
	return t.object(name, t.lookUp(head).Underlying().(*types.Struct), fields)
}

func literal(value any) *domain.Schema { return &domain.Schema{Type: "string", Const: &value} }

func (t tables) item(tag string, body types.Type) *domain.Schema {
	name := nameOf(body) + domain.Item
	return t.define(name, "the item "+tag, func() *domain.Schema {
		item := t.joined(name, "itemHead", body)
		item.Description, item.Properties["type"] = t.doc(body), literal(tag)
		return item
	})
}

func (t tables) event(method string, body types.Type) *domain.Schema {
	name := nameOf(body) + domain.Event
	return t.define(name, "the event "+method, func() *domain.Schema {
		event := t.object(name, t.lookUp("notification").Underlying().(*types.Struct))
		event.Description, event.Properties["method"] = t.doc(body), literal(method)
		event.Properties["params"] = t.define(name+"Params", "the event "+method, func() *domain.Schema {
			return t.joined(name, "eventHead", body)
		})
		return event
	})
}

func (t tables) methods() *domain.Schema {
	table := &domain.Schema{
		Type: "object", Description: "The parameters and the result of each operation, by method.",
		Properties: map[string]*domain.Schema{}, PropertyOrder: slices.Sorted(maps.Keys(protocol.Operations)),
	}
	variables := t.operationVariables()
	for _, method := range table.PropertyOrder {
		signature, variable := protocol.Operations[method], variables[method]
		if variable == nil {
			t.fail("no variable of package protocol holds the operation %s", method)
			continue
		}
		table.Properties[method] = &domain.Schema{
			Type: "object", Title: variable.Name, Description: t.docs[variable.Pos()],
			Properties: map[string]*domain.Schema{
				"params": t.of(t.reflected(signature.Params), variable.Name+"Params"),
				"result": t.of(t.reflected(signature.Result), variable.Name+"Result"),
			},
		}
	}
	return table
}

// operationVariables finds the name in each declaration of the form Name = op[P, R]("method").
func (t tables) operationVariables() map[string]*ast.Ident {
	found := map[string]*ast.Ident{}
	for _, file := range t.pkg.Syntax {
		for node := range ast.Preorder(file) {
			spec, ok := node.(*ast.ValueSpec)
			for i := 0; ok && i < len(spec.Values); i++ {
				call, ok := spec.Values[i].(*ast.CallExpr)
				if ok && typeutil.Callee(t.pkg.TypesInfo, call) == t.pkg.Types.Scope().Lookup("op") {
					found[constantText(t.pkg.TypesInfo, call.Args[0])] = spec.Names[i]
				}
			}
		}
	}
	return found
}
