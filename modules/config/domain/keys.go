package domain

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

// fields maps a struct's keys to its fields, those of embedded structs included.
func fields(t reflect.Type) map[string]reflect.StructField {
	known := map[string]reflect.StructField{}
	// reflect.VisibleFields would drop fields of two embedded structs that share a Go name.
	for field := range t.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous && key == "" && field.Type.Kind() == reflect.Struct:
			for key, inner := range fields(field.Type) {
				inner.Index = slices.Concat(field.Index, inner.Index)
				known[key] = inner
			}
		case field.IsExported() && key != "-":
			known[cmp.Or(key, field.Name)] = field
		}
	}
	return known
}

// typeAt returns the type of the setting at path, or nil if there is none.
func typeAt(t reflect.Type, path []string) reflect.Type {
	switch {
	case t == nil:
		return nil
	case t.Kind() == reflect.Pointer:
		return typeAt(t.Elem(), path)
	case len(path) == 0:
		return t
	case t.Kind() == reflect.Map:
		return typeAt(t.Elem(), path[1:])
	case t.Kind() == reflect.Struct:
		return typeAt(fields(t)[path[0]].Type, path[1:])
	}
	return nil
}

func isCollection(t reflect.Type) bool {
	return t.Kind() == reflect.Struct || t.Kind() == reflect.Map || t.Kind() == reflect.Slice
}

// child extends a dotted path for a message, in a form that is safe to print.
func child(path, key string) string {
	if strings.Trim(strings.ToLower(key), "abcdefghijklmnopqrstuvwxyz_-0123456789") != "" {
		key = strconv.Quote(key)
	}
	return strings.TrimPrefix(path+"."+key, ".")
}

// unknownKey names the key only if it looks like one: a slip such as {api_key:abc} makes a key of a secret.
func unknownKey(path, key string, value Value, known map[string]reflect.StructField) error {
	nearest, best := "", 0
	for _, name := range slices.Sorted(maps.Keys(known)) {
		d := levenshtein.ComputeDistance(strings.ToLower(key), strings.ToLower(name))
		if slices.Equal(slices.Sorted(slices.Values([]byte(key))), slices.Sorted(slices.Values([]byte(name)))) {
			d = 0 // swapped letters are a likelier slip than a stray one
		}
		if nearest == "" || d < best {
			nearest, best = name, d
		}
	}
	message := "unknown key"
	wordy := len(key) <= 40 && strings.Trim(key, "abcdefghijklmnopqrstuvwxyz_.") == ""
	if best <= 2 || wordy && value.kind != null {
		message += " " + strconv.Quote(key)
	}
	if path != "" {
		message += " in " + path
	}
	return Invalid(value.place, "%s; the nearest known key is %q", message, nearest)
}
