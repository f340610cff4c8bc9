package domain

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/google/jsonschema-go/jsonschema"
)

// The library checks a nested value anew for each alternative above it, so with references the time can multiply
// at each level of an answer. One check may apply baseEffort subschemas, and effortPerByte more for each byte.
// A misfit quotes its value, so each quotedBytes of that count as one more.
const (
	baseEffort    = 200_000
	effortPerByte = 4
	quotedBytes   = 128
)

// tagsFirst makes each schema check its required and its constant properties before any other, which the library
// does in no fixed order. Of alternatives that a tag tells apart, only one then looks at the nested values.
func tagsFirst(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	fields := reflect.ValueOf(*schema)
	for i := range fields.NumField() {
		if !fields.Field(i).CanInterface() {
			continue
		}
		switch inner := fields.Field(i).Interface().(type) {
		case *jsonschema.Schema:
			tagsFirst(inner)
		case []*jsonschema.Schema:
			for _, each := range inner {
				tagsFirst(each)
			}
		case map[string]*jsonschema.Schema:
			for _, each := range inner {
				tagsFirst(each)
			}
		}
	}
	tags := &jsonschema.Schema{Required: schema.Required, Properties: map[string]*jsonschema.Schema{}}
	for name, property := range schema.Properties {
		// Beside a reference, older drafts ignore all else.
		if property != nil && property.Ref == "" && (property.Const != nil || property.Enum != nil) {
			tags.Properties[name] = &jsonschema.Schema{Const: property.Const, Enum: property.Enum}
		}
	}
	if len(tags.Required)+len(tags.Properties) > 0 {
		schema.AllOf = append(schema.AllOf, tags)
	}
}

// effort counts, without checking anything, the subschemas that the library may apply to an answer.
type effort struct {
	left    int
	applied map[*part][]*part
	*outline
}

func (o *outline) checkEffort(answer any, size int) error {
	most := baseEffort + effortPerByte*size
	e := effort{left: most, applied: map[*part][]*part{}, outline: o}
	if !e.count(o.root, answer, 0) {
		return fmt.Errorf("it is nested too deeply to check: the limits are %d levels, and %d subschemas applied to an answer of this size", maxSchemaDepth, most)
	}
	return nil
}

func (e *effort) count(p *part, value any, depth int) bool {
	if p == nil {
		return true
	}
	if e.left -= 1 + quoted(value)/quotedBytes; e.left < 0 || depth > maxSchemaDepth {
		return false
	}
	if _, known := e.applied[p]; !known {
		e.applied[p] = nil
		for keyword, member := range p.members {
			e.applied[p] = append(e.applied[p], e.applies(keyword, member)...)
		}
	}
	within := true
	for _, applied := range e.applied[p] {
		within = within && e.count(applied, value, depth)
	}
	apply := func(member any, parts ...*part) {
		for _, p := range parts {
			within = within && e.count(p, member, depth+1)
		}
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			index := strconv.Itoa(i)
			apply(item, p.at("items"), p.at("items").at(index), p.at("prefixItems").at(index), p.at("additionalItems"), p.at("contains"), p.at("unevaluatedItems"))
		}
	case map[string]any:
		if p.turnsAway(value) {
			break
		}
		patterned := slices.Collect(maps.Values(p.at("patternProperties").all()))
		for name, member := range value {
			if property := p.at("properties").at(name); property != nil {
				apply(member, property)
			} else {
				apply(member, p.at("additionalProperties"), p.at("unevaluatedProperties"))
			}
			apply(member, patterned...)
			apply(name, p.at("propertyNames"))
		}
	}
	return within
}

// quoted is roughly the length of a value's text.
func quoted(value any) int {
	size := 8
	switch value := value.(type) {
	case string:
		size += len(value)
	case []any:
		for _, item := range value {
			size += quoted(item)
		}
	case map[string]any:
		for name, member := range value {
			size += len(name) + quoted(member)
		}
	}
	return size
}

// turnsAway reports whether the check that tagsFirst adds is sure to fail.
func (p *part) turnsAway(object map[string]any) bool {
	for _, required := range p.at("required").all() {
		if _, present := object[required.text]; !present {
			return true
		}
	}
	for name, member := range object {
		tag, _ := member.(string)
		property := p.at("properties").at(name)
		if tag == "" || property.at("$ref") != nil {
			continue
		}
		if constant := property.at("const"); constant != nil && constant.text != "" && constant.text != tag {
			return true
		}
		if choices := slices.Collect(maps.Values(property.at("enum").all())); len(choices) > 0 &&
			!slices.ContainsFunc(choices, func(choice *part) bool { return choice.text == tag }) {
			return true
		}
	}
	return false
}

func (p *part) all() map[string]*part {
	if p == nil {
		return nil
	}
	return p.members
}

func (p *part) at(name string) *part { return p.all()[name] }
