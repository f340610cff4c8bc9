//go:build integration

package clients

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/lintel/lintel/test/puppet"
)

func TestTheToolsSchemaIsWhatTheModelIsOffered(t *testing.T) {
	stage := puppet.Start(t)
	must(t, stage.Command("lintel", "exec", "Hello."))
	var request struct {
		Tools []struct {
			Function struct {
				Name       string
				Parameters jsonschema.Schema
			}
		}
	}
	if err := json.Unmarshal(stage.Model.Requests()[0].Body, &request); err != nil || len(request.Tools) == 0 {
		t.Fatal("no tools were offered: ", err)
	}
	defs := ourSchema(t, "tools").Defs
	for _, tool := range request.Tools {
		name, offered := tool.Function.Name, tool.Function.Parameters
		same := func(ours *jsonschema.Schema) bool {
			return slices.Equal(ours.Required, offered.Required) && slices.Equal(slices.Sorted(maps.Keys(ours.Properties)), slices.Sorted(maps.Keys(offered.Properties)))
		}
		if ours := defs[name]; ours == nil || !same(ours) && !slices.ContainsFunc(ours.AnyOf, same) {
			t.Errorf("the schema lacks %s as it is offered", name)
		}
	}
}

func TestTheSettingsSchemaTellsGoodFilesFromBad(t *testing.T) {
	schema, err := ourSchema(t, "settings").Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	for text, valid := range map[string]bool{
		"{model: a/b, mode: edit, providers: {a: {wire: chat, api_key: '${KEY}', extra_body: {x: [1]}}}}": true,
		"{mode: '${MODE}', model_context_window: '${WINDOW}'}":                                            true,
		"{motel: a/b}":                 false,
		"{mode: wild}":                 false,
		"{model_context_window: many}": false,
		"{providers: {a: {key: x}}}":   false,
	} {
		var settings any
		if err := yaml.Unmarshal([]byte(text), &settings); err != nil {
			t.Fatal(err)
		}
		if err := schema.Validate(settings); (err == nil) != valid {
			t.Errorf("%s: %v", text, err)
		}
	}
}
