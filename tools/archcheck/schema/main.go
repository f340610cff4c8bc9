// Command schema writes the JSON Schema of the policy file, from the policy's Go types.
package main

import (
	"encoding/json"
	"log"
	"os"
	"reflect"

	"github.com/lintel/lintel/tools/archcheck/domain"
)

//go:generate go run .

const target = "../../../contracts/schema/architecture-policy.json"

func main() {
	data, err := generate()
	if err == nil {
		err = os.WriteFile(target, data, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

type schema = map[string]any

func generate() ([]byte, error) {
	root := schemaOf(reflect.TypeFor[domain.Policy]())
	root["$schema"], root["title"] = "http://json-schema.org/draft-07/schema#", "archcheck's architecture-policy.yaml"
	data, err := json.MarshalIndent(root, "", "  ")
	return append(data, '\n'), err
}

func schemaOf(t reflect.Type) schema {
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem())
	case reflect.Bool:
		return schema{"type": "boolean"}
	case reflect.Int:
		return schema{"type": "integer", "minimum": 1}
	case reflect.String:
		return schema{"type": "string"}
	case reflect.Slice:
		return schema{"type": "array", "items": schemaOf(t.Elem())}
	case reflect.Map:
		return schema{"type": "object", "additionalProperties": schemaOf(t.Elem())}
	}
	properties, required := schema{}, []string{}
	for field := range t.Fields() {
		if !field.IsExported() {
			continue
		}
		key, property := field.Tag.Get("yaml"), schemaOf(field.Type)
		property["description"], properties[key] = field.Tag.Get("doc"), property
		if _, needed := field.Tag.Lookup("required"); needed {
			required = append(required, key)
		}
		switch key {
		case "version":
			property["const"] = 1
		case "expires":
			property["format"] = "date"
		case "rule":
			property["enum"] = domain.Liftable()
		}
	}
	return schema{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}
