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
	if object == nil {
		object, text = map[string]any{}, "{}"
	}
	if schema.Validate(object) == nil {
		return json.RawMessage(text), nil
	}
	// Models write null for an argument that they mean to leave out.
	dropNulls(object)
	if err := schema.Validate(object); err != nil {
		return nil, fmt.Errorf("the arguments do not fit the tool's schema: %w", err)
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber() // large integers stay exact
	if err := decoder.Decode(&object); err != nil {
		return nil, err
	}
	dropNulls(object)
	return json.Marshal(object)
}

func dropNulls(value any) {
	switch value := value.(type) {
	case map[string]any:
		maps.DeleteFunc(value, func(_ string, member any) bool {
			dropNulls(member)
			return member == nil
		})
	case []any:
		for _, element := range value {
			dropNulls(element)
		}
	}
}

// CallTool names the one tool through which a model calls those that its request does not list.
const CallTool = "call_tool"

// Unwrap gives the call that a call of CallTool holds. Any other call stays as it is.
func Unwrap(call protocol.ToolCall) protocol.ToolCall {
	var inner struct {
		Name      string
		Arguments json.RawMessage
	}
	if call.Name != CallTool || call.Cut || json.Unmarshal([]byte(call.Arguments), &inner) != nil || inner.Name == "" {
		return call
	}
	call.Name = inner.Name
	// Many models encode the inner object as a string, as their wire does.
	if call.Arguments = ""; json.Unmarshal(inner.Arguments, &call.Arguments) != nil {
		call.Arguments = string(inner.Arguments)
	}
	return call
}
