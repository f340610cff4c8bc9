package domain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Breaks names each way in which next would fail someone who relies on the released schema.
func Breaks(released, next *Schema) []string {
	c := comparison{received: map[*Schema]bool{}}
	if methods := released.Defs[Methods]; methods != nil {
		for _, op := range methods.Properties {
			c.receive(released, op.Properties["result"])
		}
		c.receive(released, released.Defs[Event])
	}
	c.compare("", released, next)
	for _, name := range slices.Sorted(maps.Keys(released.Defs)) {
		if next.Defs[name] == nil {
			c.report("removed definition %s", name)
		} else {
			c.compare(name, released.Defs[name], next.Defs[name])
		}
	}
	return c.found
}

type comparison struct {
	found []string
	// received holds the released types that clients read, and whose required fields they count on.
	received map[*Schema]bool
}

func (c *comparison) report(format string, args ...any) {
	c.found = append(c.found, fmt.Sprintf(format, args...))
}

func (c *comparison) receive(root, s *Schema) {
	if s == nil || c.received[s] {
		return
	}
	c.received[s] = true
	for _, inner := range slices.Concat(members(s), slices.Collect(maps.Values(s.Properties)), []*Schema{s.Items, s.AdditionalProperties, root.Defs[refName(s)]}) {
		c.receive(root, inner)
	}
}

// kind is a type without what is inside it.
func kind(s *Schema) string {
	switch {
	case s == nil:
		return "any value"
	case s.Ref != "":
		return refName(s)
	case s.Const != nil:
		return fmt.Sprintf("%q", fmt.Sprint(*s.Const))
	case len(members(s)) > 0:
		return "a choice of types"
	}
	return cmp.Or(s.Type, strings.Join(s.Types, " or "), "any value")
}

func (c *comparison) compare(at string, old, next *Schema) {
	if kind(old) != kind(next) {
		c.report("changed type of %s: from %s to %s", at, kind(old), kind(next))
		return
	}
	if old == nil || next == nil {
		return
	}
	if old.Enum == nil && next.Enum != nil {
		c.report("changed type of %s: from %s to one of %v", at, kind(old), next.Enum)
	}
	for _, value := range old.Enum {
		if next.Enum != nil && !slices.Contains(next.Enum, value) {
			c.report("removed value %q of %s", fmt.Sprint(value), at)
		}
	}
	for _, member := range members(old) {
		if i := slices.IndexFunc(members(next), func(s *Schema) bool { return kind(s) == kind(member) && s.Pattern == member.Pattern }); i < 0 {
			c.report("removed member %s of %s", kind(member), at)
		} else {
			c.compare(at, member, members(next)[i])
		}
	}
	c.compare(at+"[]", old.Items, next.Items)
	c.compare(at+".*", old.AdditionalProperties, next.AdditionalProperties)
	c.compareFields(at, old, next)
}

func (c *comparison) compareFields(at string, old, next *Schema) {
	place := func(name string) string { return strings.TrimPrefix(at+"."+name, ".") }
	for _, name := range slices.Sorted(maps.Keys(old.Properties)) {
		switch {
		case next.Properties[name] == nil && at == Methods:
			c.report("removed method %s", name)
		case next.Properties[name] == nil:
			c.report("removed field %s", place(name))
		case c.received[old] && required(old, name) && !required(next, name):
			c.report("field %s may now be missing", place(name))
		default:
			c.compare(place(name), old.Properties[name], next.Properties[name])
		}
	}
	for _, name := range next.Required {
		if !required(old, name) {
			c.report("newly required field %s", place(name))
		}
	}
}
