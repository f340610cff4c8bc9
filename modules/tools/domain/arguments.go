package domain

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/lintel/lintel/contracts/protocol"
)

// Compile prepares a tool's schema for Arguments.
func Compile(encoded json.RawMessage) (*jsonschema.Resolved, error) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(encoded, &schema); err != nil {
		return nil, err
	}
	return schema.Resolve(nil)
}

// Arguments checks a call against its tool's schema and returns the arguments as a JSON object.
func Arguments(call protocol.ToolCall, schema *jsonschema.Resolved) (json.RawMessage, error) {
	if call.Cut {
		return nil, errors.New("the reply reached its output limit inside this call; send it again in smaller parts")
	}
	text := strings.TrimSpace(call.Arguments)
	if text == "" {
		text = "{}"
	}
	var object map[string]any
	if err := json.Unmarshal([]byte(text), &object); err != nil {
		return nil, fmt.Errorf("the arguments are not a JSON object: %w", err)
	}
	// Models write null for an argument that they mean to leave out.
	maps.DeleteFunc(object, func(_ string, value any) bool { return value == nil })
	if err := schema.Validate(object); err != nil {
		return nil, fmt.Errorf("the arguments do not fit the tool's schema: %w", err)
	}
	return json.RawMessage(text), nil
}
