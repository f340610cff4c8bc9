package main

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/google/jsonschema-go/jsonschema"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestSchemaIsFresh(t *testing.T) {
	if !bytes.Equal(bytes.ReplaceAll(must(os.ReadFile(target)), []byte("\r"), nil), must(generate())) {
		t.Error(`the schema is out of date; run "go generate ./tools/archcheck/..."`)
	}
}

func TestSchemaTellsGoodPoliciesFromBad(t *testing.T) {
	var parsed jsonschema.Schema
	if err := json.Unmarshal(must(generate()), &parsed); err != nil {
		t.Fatal(err)
	}
	resolved := must(parsed.Resolve(nil))
	for text, valid := range map[string]bool{
		string(must(os.ReadFile("../../../architecture-policy.yaml"))): true,
		"{version: 1, modules: [{id: a, roots: [a], require: [b]}]}":   false,
		"{version: 1, modules: [{id: a}]}":                             false,
		"{version: 2, modules: []}":                                    false,
	} {
		var policy any
		if err := json.Unmarshal(must(yaml.YAMLToJSON([]byte(text))), &policy); err != nil {
			t.Fatal(err)
		}
		if err := resolved.Validate(policy); (err == nil) != valid {
			t.Errorf("%.60s: %v", text, err)
		}
	}
}
