package adapters

import (
	"cmp"
	"errors"
	"fmt"
	"go/constant"
	"go/types"
	"slices"
	"strings"

	"github.com/lintel/lintel/tools/generate/domain"
)

// shaper describes Go types as encoding/json writes them.
type shaper struct {
	*source
	defs map[string]*domain.Schema
	// owners holds the Go type behind each definition's name.
	owners map[string]string
	// inline puts each type where it is used. Inside itself, a type is then any value.
	inline bool
	within []string
	err    error
}

func (s *source) shaper() *shaper {
	return &shaper{source: s, defs: map[string]*domain.Schema{}, owners: map[string]string{}}
}

func (s *shaper) fail(format string, args ...any) {
	s.err = errors.Join(s.err, fmt.Errorf(format, args...))
}

// of describes t. A struct without a name of its own is defined under hint.
func (s *shaper) of(t types.Type, hint string) *domain.Schema {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return s.named(t)
	case *types.Pointer:
		return &domain.Schema{AnyOf: []*domain.Schema{s.of(t.Elem(), hint), {Type: "null"}}}
	case *types.Slice:
		if types.Identical(t.Elem(), types.Typ[types.Byte]) {
			return &domain.Schema{Type: "string", ContentEncoding: "base64"}
		}
		return &domain.Schema{Type: "array", Items: s.of(t.Elem(), hint)}
	case *types.Array:
		return &domain.Schema{Type: "array", Items: s.of(t.Elem(), hint)}
	case *types.Map:
		return &domain.Schema{Type: "object", AdditionalProperties: s.of(t.Elem(), hint)}
	case *types.Struct:
		return s.define(hint, t.String(), func() *domain.Schema { return s.object(hint, t) })
	case *types.Interface:
		return &domain.Schema{}
	case *types.Basic:
		switch info := t.Info(); {
		case info&types.IsString != 0:
			return &domain.Schema{Type: "string"}
		case info&types.IsBoolean != 0:
			return &domain.Schema{Type: "boolean"}
		case info&types.IsInteger != 0:
			return &domain.Schema{Type: "integer"}
		case info&types.IsFloat != 0:
			return &domain.Schema{Type: "number"}
		}
	}
	s.fail("%s has the type %s, which JSON cannot hold", hint, t)
	return &domain.Schema{}
}

func (s *shaper) named(t *types.Named) *domain.Schema {
	name, doc := nameOf(t), s.docs[t.Obj().Pos()]
	has := func(method string) bool {
		return types.NewMethodSet(types.NewPointer(t)).Lookup(nil, method) != nil
	}
	values, notes := s.constants(t)
	fields, isStruct := t.Underlying().(*types.Struct)
	switch {
	case s.owners[name] == t.String():
		return domain.Ref(name)
	case t.String() == "time.Time":
		return &domain.Schema{Type: "string", Format: "date-time"}
	case has("MarshalJSON"):
		return &domain.Schema{}
	case values != nil:
		return s.define(name, t.String(), func() *domain.Schema {
			return &domain.Schema{Type: "string", Enum: values, Description: strings.TrimSpace(doc + notes)}
		})
	case has("MarshalText") || has("UnmarshalText"):
		return &domain.Schema{Type: "string"}
	case isStruct:
		return s.define(name, t.String(), func() *domain.Schema {
			object := s.object(name, fields)
			object.Description = doc
			return object
		})
	}
	return s.of(t.Underlying(), name)
}

// nameOf calls Page[Thread] ThreadPage.
func nameOf(t types.Type) string {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok {
		return capital(strings.NewReplacer("[]", "List", "*", "").Replace(types.TypeString(t, func(*types.Package) string { return "" })))
	}
	name := ""
	for argument := range named.TypeArgs().Types() {
		name += nameOf(argument)
	}
	return name + capital(named.Obj().Name())
}

func capital(name string) string { return strings.ToUpper(name[:1]) + name[1:] }

// define refers to the definition of a Go type, and builds it the first time.
func (s *shaper) define(name, owner string, build func() *domain.Schema) *domain.Schema {
	if s.inline && slices.Contains(s.within, owner) {
		return &domain.Schema{}
	} else if s.inline {
		s.within = append(s.within, owner)
		defer func() { s.within = s.within[:len(s.within)-1] }()
		return build()
	}
	if s.owners[name] == "" {
		s.owners[name] = owner
		s.defs[name] = build()
	} else if s.owners[name] != owner {
		s.fail("%s and %s would both be called %s", s.owners[name], owner, name)
	}
	return domain.Ref(name)
}

// constants lists the exported string constants of type t as they are declared, and what their comments say.
func (s *shaper) constants(t *types.Named) (values []any, notes string) {
	if t.Obj().Pkg() == nil {
		return nil, ""
	}
	scope := t.Obj().Pkg().Scope()
	var found []*types.Const
	for _, name := range scope.Names() {
		if c, ok := scope.Lookup(name).(*types.Const); ok && c.Exported() && types.Identical(c.Type(), t) && c.Val().Kind() == constant.String {
			found = append(found, c)
		}
	}
	slices.SortFunc(found, func(a, b *types.Const) int {
		p, q := s.fset.Position(a.Pos()), s.fset.Position(b.Pos())
		return cmp.Or(cmp.Compare(p.Filename, q.Filename), cmp.Compare(p.Offset, q.Offset))
	})
	for _, c := range found {
		if value := constant.StringVal(c.Val()); !slices.Contains(values, any(value)) {
			values = append(values, value)
			if doc := s.docs[c.Pos()]; doc != "" {
				notes += fmt.Sprintf(" %s: %s.", value, strings.TrimSuffix(doc, "."))
			}
		}
	}
	return values, notes
}
