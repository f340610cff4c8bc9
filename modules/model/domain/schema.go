package domain

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
)

type schema = map[string]any

// FitName returns a tool's name or a call's id as at most limit letters, digits, _ and -.
// Names that differ stay different.
func FitName(name string, limit int) string {
	fitted := strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return '_'
	}, name)
	if fitted == name && name != "" && len(name) <= limit {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	suffix := "_" + hex.EncodeToString(sum[:4])
	return fitted[:min(len(fitted), limit-len(suffix))] + suffix
}

// FitSchema makes a tool's schema one that every provider takes: an object at the root, with no
// alternatives there, and no array without items. It allows all that the original allows; the tool
// still checks its arguments. A schema that fits already keeps its bytes.
func FitSchema(raw json.RawMessage) json.RawMessage {
	root := parseSchema(raw)
	changed := root["type"] != "object" || root["properties"] == nil
	for _, keyword := range []string{"$ref", "allOf", "anyOf", "oneOf", "enum", "not"} {
		changed = changed || root[keyword] != nil
	}
	if changed {
		properties, required := flatten(root, root, map[string]bool{})
		maps.DeleteFunc(root, func(keyword string, _ any) bool {
			return !slices.Contains([]string{"$defs", "definitions", "description"}, keyword)
		})
		root["type"], root["properties"] = "object", properties
		if len(required) > 0 {
			root["required"] = required
		}
	}
	walk(root, func(s schema) {
		if hasType(s, "array") && s["items"] == nil {
			s["items"], changed = schema{}, true
		}
	})
	if changed {
		raw, _ = json.Marshal(root) // it came from JSON
	}
	return raw
}

// flatten gives every property that s may have, and those that it always has.
func flatten(s, root schema, followed map[string]bool) (properties schema, required []any) {
	properties = schema{}
	add := func(more schema) {
		for name, value := range more {
			if have, ok := properties[name]; ok && !reflect.DeepEqual(have, value) {
				value = schema{"anyOf": []any{have, value}}
			}
			properties[name] = value
		}
	}
	add(as[schema](s["properties"]))
	required = slices.Clone(as[[]any](s["required"]))
	all := slices.Clone(as[[]any](s["allOf"]))
	if ref := as[string](s["$ref"]); ref != "" && !followed[ref] {
		followed[ref] = true
		var target any = root
		for _, step := range strings.Split(ref, "/")[1:] {
			target = as[schema](target)[step]
		}
		all = append(all, target)
	}
	for _, part := range all {
		more, needed := flatten(as[schema](part), root, followed)
		add(more)
		required = append(required, needed...)
	}
	var common []any
	for i, part := range slices.Concat(as[[]any](s["anyOf"]), as[[]any](s["oneOf"])) {
		more, needed := flatten(as[schema](part), root, followed)
		add(more)
		common = slices.DeleteFunc(common, func(name any) bool { return as[string](name) == "" || !slices.Contains(needed, name) })
		if i == 0 {
			common = needed
		}
	}
	seen := map[string]bool{"": true}
	return properties, slices.DeleteFunc(append(required, common...), func(name any) bool {
		defer func() { seen[as[string](name)] = true }()
		return seen[as[string](name)]
	})
}

// Strict says whether both OpenAI and Anthropic can hold a reply to the schema: each object is
// closed and requires all its properties, and only the keywords that both know are used.
func Strict(raw json.RawMessage) bool {
	known := strings.Fields("$schema type anyOf description title enum const properties additionalProperties required items")
	root := parseSchema(raw)
	strict := root["type"] == "object"
	walk(root, func(s schema) {
		for keyword := range s {
			strict = strict && slices.Contains(known, keyword)
		}
		strict = strict && (s["type"] != nil || s["anyOf"] != nil) && (!hasType(s, "array") || s["items"] != nil)
		if hasType(s, "object") {
			strict = strict && s["additionalProperties"] == false && len(as[[]any](s["required"])) == len(as[schema](s["properties"]))
		}
	})
	return strict
}

func parseSchema(raw json.RawMessage) schema {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var root schema
	if decoder.Decode(&root) != nil || root == nil {
		return schema{}
	}
	return root
}

// walk visits s and each schema inside it.
func walk(s schema, visit func(schema)) {
	if s == nil {
		return
	}
	visit(s)
	for keyword, value := range s {
		switch keyword {
		case "items", "additionalProperties":
			walk(as[schema](value), visit)
		case "allOf", "anyOf", "oneOf", "prefixItems":
			for _, part := range as[[]any](value) {
				walk(as[schema](part), visit)
			}
		case "properties", "$defs", "definitions":
			for _, part := range as[schema](value) {
				walk(as[schema](part), visit)
			}
		}
	}
}

func hasType(s schema, name string) bool {
	return s["type"] == name || slices.Contains(as[[]any](s["type"]), any(name))
}

func as[T any](value any) T {
	typed, _ := value.(T)
	return typed
}
