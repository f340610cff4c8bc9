package domain

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// untyped reads a value for a field of type any, which is passed on as JSON. With no type to go by,
// unquoted text is a number or a boolean where JSON would take it for one.
func (d decoder) untyped(value Value) (any, error) {
	var err error
	switch value.kind {
	case null:
		return nil, nil
	case list:
		items := make([]any, len(value.items))
		for i, item := range value.items {
			if items[i], err = d.at(fmt.Sprintf("%s[%d]", d.path, i)).untyped(item); err != nil {
				return nil, err
			}
		}
		return items, nil
	case mapping:
		entries := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(value.entries)) {
			if entries[key], err = d.at(child(d.path, key)).untyped(value.entries[key]); err != nil {
				return nil, err
			}
		}
		return entries, nil
	}
	switch text, err := d.text(value); {
	case err != nil:
		return nil, err
	case value.quoted:
		return text, nil
	case strings.EqualFold(text, "true"), strings.EqualFold(text, "false"):
		return strings.EqualFold(text, "true"), nil
	case json.Valid([]byte(text)) && strings.ContainsAny(text[:1], "-0123456789"):
		return json.Number(strings.TrimSpace(text)), nil
	default:
		return text, nil
	}
}
