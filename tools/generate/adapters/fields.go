package adapters

import (
	"cmp"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/lintel/lintel/tools/generate/domain"
)

// field is a struct's field, or one that an embedded struct lends to it.
type field struct {
	*types.Var
	tag      reflect.StructTag
	key      string
	depth    int
	tagged   bool
	omitted  bool // when it is empty
	indirect bool // it lies behind an embedded pointer, which may be nil
	quoted   bool
}

func flatten(t *types.Struct, depth int, indirect bool) (all []field) {
	for i := range t.NumFields() {
		v, tag := t.Field(i), reflect.StructTag(t.Tag(i))
		options := strings.Split(tag.Get("json"), ",")
		inner := v.Type().Underlying()
		pointer, isPointer := inner.(*types.Pointer)
		if isPointer {
			inner = pointer.Elem().Underlying()
		}
		embedded, isStruct := inner.(*types.Struct)
		switch {
		case tag.Get("json") == "-":
		case v.Embedded() && isStruct && options[0] == "":
			all = append(all, flatten(embedded, depth+1, indirect || isPointer)...)
		case v.Exported():
			all = append(all, field{
				Var: v, tag: tag, key: cmp.Or(options[0], v.Name()), depth: depth, tagged: options[0] != "", indirect: indirect,
				omitted: slices.Contains(options[1:], "omitempty") || slices.Contains(options[1:], "omitzero"),
				quoted:  slices.Contains(options[1:], "string"),
			})
		}
	}
	return all
}

// visible applies encoding/json's rule for fields that share a key: the shallowest wins, then the only
// tagged one, and otherwise none does.
func visible(t *types.Struct) (winners []field) {
	all := flatten(t, 0, false)
next:
	for i, f := range all {
		for j, rival := range all {
			if i != j && rival.key == f.key && (rival.depth < f.depth || rival.depth == f.depth && (rival.tagged || !f.tagged)) {
				continue next
			}
		}
		winners = append(winners, f)
	}
	return winners
}

// object describes the fields of the given structs, side by side. The first to have a key keeps it.
func (s *shaper) object(name string, structs ...*types.Struct) *domain.Schema {
	object := &domain.Schema{Type: "object", Properties: map[string]*domain.Schema{}}
	for _, t := range structs {
		for _, f := range visible(t) {
			if object.Properties[f.key] != nil {
				continue
			}
			kind := f.Type()
			if pointer, ok := types.Unalias(kind).(*types.Pointer); ok && f.omitted {
				kind = pointer.Elem()
			}
			if f.quoted {
				kind = types.Typ[types.String]
			}
			property := s.of(kind, name+f.Name())
			property.Description = cmp.Or(f.tag.Get("jsonschema"), s.docs[f.Pos()])
			object.Properties[f.key] = property
			object.PropertyOrder = append(object.PropertyOrder, f.key)
			if !f.omitted && !f.indirect {
				object.Required = append(object.Required, f.key)
			}
		}
	}
	return object
}
