package domain

import (
	"encoding/csv"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// ParseOverride reads the nth key=value pair of -c for the struct t. Errors call it by its number,
// since a mistyped pair may be a bare secret.
func ParseOverride(n int, pair string, t reflect.Type) (Value, error) {
	place := fmt.Sprintf("-c option %d", n)
	key, text, ok := strings.Cut(pair, "=")
	dotted := csv.NewReader(strings.NewReader(strings.TrimSpace(key)))
	dotted.Comma = '.'
	path, err := dotted.Read()
	if !ok || err != nil || slices.Contains(path, "") {
		return Value{}, Invalid(place, "write key=value, with dots between nested keys")
	}
	value := Value{kind: scalar, place: place, text: text}
	text = strings.TrimSpace(text)
	target := typeAt(t, path)
	collection := target != nil && (isCollection(target) || target.Kind() == reflect.Interface) && (enclosed(text, "[", "]") || enclosed(text, "{", "}"))
	if collection || enclosed(text, `"`, `"`) || enclosed(text, "'", "'") {
		if value, err = parseYAML(tablesToYAML(text), func(int) string { return place }); err != nil {
			return Value{}, err
		}
	}
	for _, key := range slices.Backward(path) {
		value = Value{kind: mapping, place: place, entries: map[string]Value{key: value}}
	}
	return value, nil
}

func enclosed(text, start, end string) bool {
	return len(text) > 1 && strings.HasPrefix(text, start) && strings.HasSuffix(text, end)
}

// tablesToYAML rewrites the = of TOML's inline tables, {a = 1}, as YAML's colon. TOML's strings and
// arrays are YAML already.
func tablesToYAML(text string) string {
	var (
		out            strings.Builder
		open           []rune // the brackets not yet closed
		quote          rune
		last           = ','
		inKey, escaped bool
	)
	for _, r := range text {
		switch {
		case escaped:
			escaped = false
		case quote != 0:
			escaped = quote == '"' && r == '\\'
			if r == quote {
				quote = 0
			}
		case (r == '"' || r == '\'') && strings.ContainsRune("{[,:='", last):
			quote = r
		case r == '{' || r == '[':
			open, inKey = append(open, r), r == '{'
		case (r == '}' || r == ']') && len(open) > 0:
			open, inKey = open[:len(open)-1], false
		case r == ',':
			inKey = len(open) > 0 && open[len(open)-1] == '{'
		case inKey && (r == '=' || r == ':'):
			out.WriteByte(':')
			inKey, last, r = false, ':', ' '
		}
		if r != ' ' {
			last = r
		}
		out.WriteRune(r)
	}
	return out.String()
}
