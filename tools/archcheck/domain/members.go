package domain

import (
	"go/token"
	"go/types"
	"strings"
)

// countMembers reports each function, method and function-typed field that pkg offers, with a position in
// pkg. An unexported type counts only where something exported exposes it. It shows depend the
// underlying type of whatever could add members: as a field, or else by being embedded or renamed.
func countMembers(pkg *types.Package, report func(name string, at token.Pos), depend func(t types.Type, field bool)) {
	c := census{pkg: pkg, report: report, seen: map[types.Type]bool{}, depend: depend}
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if !object.Exported() {
			continue
		}
		switch object.(type) {
		case *types.TypeName:
			c.count(object, object.Type())
		case *types.Func:
			report(name, object.Pos())
			c.follow(object, object.Type())
		default:
			c.follow(object, object.Type())
		}
	}
}

type census struct {
	pkg    *types.Package
	report func(name string, at token.Pos)
	seen   map[types.Type]bool
	depend func(t types.Type, field bool)
}

// count adds the members of t, which owner declares.
func (c *census) count(owner types.Object, t types.Type) {
	t = types.Unalias(t)
	if named, ok := t.(*types.Named); ok {
		t = named.Origin()
	}
	c.requireKnown(t, map[types.Type]bool{})
	if c.seen[t] {
		return
	}
	c.seen[t] = true
	receiver, abstract := t, types.IsInterface(t)
	if _, pointer := t.(*types.Pointer); !abstract && !pointer {
		receiver = types.NewPointer(t)
	}
	for method := range types.NewMethodSet(receiver).Methods() {
		if m := method.Obj(); m.Exported() && (abstract || !conventional(m.Name())) {
			c.add(owner, m)
			c.follow(owner, m.Type())
		}
	}
	if fields, ok := t.Underlying().(*types.Struct); ok {
		c.countFields(owner, fields, map[*types.Struct]bool{})
	} else if !abstract {
		c.follow(owner, t.Underlying())
	}
}

func (c *census) countFields(owner types.Object, fields *types.Struct, seen map[*types.Struct]bool) {
	if seen[fields] {
		return
	}
	seen[fields] = true
	for field := range fields.Fields() {
		if inner, ok := pointee(field.Type()).Underlying().(*types.Struct); ok && field.Embedded() {
			c.countFields(owner, inner, seen)
		}
		if !field.Exported() {
			continue
		}
		if _, callable := field.Type().Underlying().(*types.Signature); callable {
			c.add(owner, field)
		}
		c.depend(field.Type().Underlying(), true)
		c.follow(owner, field.Type())
	}
}

func (c *census) add(owner, member types.Object) {
	at := owner.Pos()
	if member.Pkg() == c.pkg {
		at = member.Pos()
	}
	c.report(owner.Name()+"."+member.Name(), at)
}

// follow counts the unnamed types and the package's own types that t exposes.
func (c *census) follow(owner types.Object, t types.Type) {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		if t.Obj().Pkg() == c.pkg {
			c.count(t.Obj(), t)
		}
	case *types.Struct, *types.Interface:
		c.count(owner, t)
	case *types.Signature:
		for result := range t.Results().Variables() {
			c.follow(owner, result.Type())
		}
		for param := range t.Params().Variables() {
			c.follow(owner, param.Type())
		}
	case interface{ Elem() types.Type }:
		c.follow(owner, t.Elem())
	}
}

// requireKnown notes that the count depends on t and on all that it embeds.
func (c *census) requireKnown(t types.Type, seen map[types.Type]bool) {
	if t = pointee(t).Underlying(); seen[t] {
		return
	}
	seen[t] = true
	c.depend(t, false)
	switch t := t.(type) {
	case *types.Interface:
		for embedded := range t.EmbeddedTypes() {
			c.requireKnown(embedded, seen)
		}
	case *types.Struct:
		for field := range t.Fields() {
			if field.Embedded() {
				c.requireKnown(field.Type(), seen)
			}
		}
	}
}

func pointee(t types.Type) types.Type {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}

// conventional names the methods that make a concrete type an error, printable or encodable.
func conventional(name string) bool {
	switch name {
	case "Error", "Unwrap", "Is", "As", "String":
		return true
	}
	return strings.HasPrefix(name, "Marshal") || strings.HasPrefix(name, "Unmarshal")
}
