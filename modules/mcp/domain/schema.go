package domain

import (
	"encoding/json"
	"maps"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/lintel/lintel/contracts/protocol"
	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
)

const (
	maxDescription = 4 << 10
	anyObject      = `{"type":"object"}`
)

// Spec tells the model of a server's tool. The schema reaches it as text, so any form will do for a
// provider. One that Lintel cannot check, as with a look-ahead in a pattern, moves to the description,
// and the server alone judges the arguments.
func Spec(name, description string, schema any) protocol.ToolSpec {
	spec := protocol.ToolSpec{Name: name, Description: plaintext.Clip(strings.TrimSpace(description), maxDescription), Schema: []byte(anyObject)}
	members, _ := schema.(map[string]any)
	if len(members) == 0 {
		return spec
	}
	members = maps.Clone(members)
	if members["$schema"] != "http://json-schema.org/draft-07/schema#" {
		delete(members, "$schema") // the validator knows one other draft, which is its default
	}
	encoded, _ := json.Marshal(members) // it came from JSON
	var parsed jsonschema.Schema
	err := json.Unmarshal(encoded, &parsed)
	if err == nil {
		_, err = parsed.Resolve(nil)
	}
	if err != nil {
		spec.Description += "\nIts arguments must fit: " + string(encoded)
	} else {
		spec.Schema = encoded
	}
	return spec
}
