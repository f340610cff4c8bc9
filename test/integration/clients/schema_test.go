//go:build integration

package clients

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/lintel/lintel/test/programs"
)

type object = map[string]any

type message struct {
	ID     any
	Method string
	Params any
	Result any
	Error  *struct {
		Message string
		Data    struct{ Code string }
	}
}

// definitions validates values under the parts of one schema.
type definitions struct {
	t        *testing.T
	defs     map[string]*jsonschema.Schema
	resolved map[string]*jsonschema.Resolved
}

func readSchema(t *testing.T, path string) (schema *jsonschema.Schema) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &schema)
	}
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func ourSchema(t *testing.T, name string) *jsonschema.Schema {
	return readSchema(t, filepath.Join(programs.Root(t), "contracts", "schema", name+".json"))
}

func (d definitions) check(ref string, value any) {
	d.t.Helper()
	var err error
	if d.resolved[ref] == nil {
		if d.resolved[ref], err = (&jsonschema.Schema{Ref: ref, Defs: d.defs}).Resolve(nil); err != nil {
			d.t.Fatal(err)
		}
	}
	if err := d.resolved[ref].Validate(value); err != nil {
		text, _ := json.Marshal(value)
		d.t.Errorf("%.1000s\nis not a valid %s: %.1000v", text, ref, err)
	}
}

func eachLine[T any](t *testing.T, path string, do func(T)) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil || len(data) == 0 {
		t.Fatal("nothing was recorded: ", err)
	}
	for line := range bytes.Lines(data) {
		var value T
		if err := json.Unmarshal(line, &value); err != nil {
			t.Fatalf("%.200s: %v", line, err)
		}
		do(value)
	}
}

// validateACP checks what lintel acp said to editor.ts under the protocol's own schema.
func validateACP(t *testing.T, schema, said string) {
	d := definitions{t, readSchema(t, schema).Defs, map[string]*jsonschema.Resolved{}}
	asked := map[string]string{"session/update": "SessionNotification", "session/request_permission": "RequestPermissionRequest", "elicitation/create": "CreateElicitationRequest"}
	answers := []string{"InitializeResponse", "NewSessionResponse", "SetSessionModeResponse", "PromptResponse", "ListSessionsResponse", "LoadSessionResponse"}
	eachLine(t, said, func(m message) {
		if m.Method != "" {
			d.check("#/$defs/"+asked[m.Method], m.Params)
			return
		}
		d.check("#/$defs/"+answers[0], m.Result)
		answers = answers[1:]
	})
}
