package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
)

// Define makes a tool whose schema comes from the struct In: a field is required unless its json tag
// has omitempty, and its jsonschema tag describes it. Unknown arguments are ignored, because models
// send those of the tools that they were trained on. In must not be recursive.
func Define[In any](name, description string, prepare func(context.Context, Turn, In) (Action, error)) Tool {
	return Tool{
		ToolSpec: protocol.ToolSpec{Name: name, Description: strings.TrimSpace(description), Schema: []byte(schema(reflect.TypeFor[In](), ""))},
		Prepare: func(ctx context.Context, turn Turn, arguments json.RawMessage) (Action, error) {
			var in In
			if err := json.Unmarshal(arguments, &in); err != nil {
				return Action{}, fmt.Errorf("read the arguments: %w", err)
			}
			return prepare(ctx, turn, in)
		},
	}
}

// schema writes the plain subset of JSON Schema that every provider takes: one type for each value.
// It runs at each start, where jsonschema.For would cost ten times as much.
func schema(t reflect.Type, description string) string {
	var members []string
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return schema(t.Elem(), description)
	case kind == reflect.Interface || t == reflect.TypeFor[json.RawMessage]():
	case kind == reflect.String:
		members = []string{`"type":"string"`}
	case kind == reflect.Bool:
		members = []string{`"type":"boolean"`}
	case kind >= reflect.Int && kind <= reflect.Uint64:
		members = []string{`"type":"integer"`}
	case kind == reflect.Float32 || kind == reflect.Float64:
		members = []string{`"type":"number"`}
	case kind == reflect.Slice:
		members = []string{`"type":"array"`, `"items":` + schema(t.Elem(), "")}
	case kind == reflect.Map:
		members = []string{`"type":"object"`, `"additionalProperties":true`}
	case kind == reflect.Struct:
		members = object(t)
	default:
		panic(fmt.Sprintf("tools: %v cannot be an argument", t))
	}
	if description != "" {
		members = append(members, `"description":`+quote(description))
	}
	return "{" + strings.Join(members, ",") + "}"
}

func object(t reflect.Type) []string {
	var properties, required []string
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous || !field.IsExported() || name == "-" {
			continue
		}
		name = quote(cmp.Or(name, field.Name))
		properties = append(properties, name+":"+schema(field.Type, field.Tag.Get("jsonschema")))
		if !strings.Contains(options, "omit") {
			required = append(required, name)
		}
	}
	members := []string{`"type":"object"`, `"properties":{` + strings.Join(properties, ",") + "}"}
	if len(required) > 0 {
		members = append(members, `"required":[`+strings.Join(required, ",")+"]")
	}
	return members
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}
