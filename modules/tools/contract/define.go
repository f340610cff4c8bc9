package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/lintel/lintel/contracts/protocol"
)

// Define makes a tool whose schema comes from the struct In: a field is required unless its json tag
// has omitempty, and its jsonschema tag describes it. Unknown arguments are ignored, because models
// send those of the tools that they were trained on.
func Define[In any](name, description string, prepare func(context.Context, Turn, In) (Action, error)) Tool {
	schema, err := jsonschema.For[In](nil)
	if err != nil {
		panic(fmt.Sprintf("tool %s: %v", name, err))
	}
	schema.AdditionalProperties = nil
	encoded, err := json.Marshal(schema)
	if err != nil {
		panic(fmt.Sprintf("tool %s: %v", name, err))
	}
	return Tool{
		ToolSpec: protocol.ToolSpec{Name: name, Description: strings.TrimSpace(description), Schema: encoded},
		Prepare: func(ctx context.Context, turn Turn, arguments json.RawMessage) (Action, error) {
			var in In
			if err := json.Unmarshal(arguments, &in); err != nil {
				return Action{}, fmt.Errorf("read the arguments: %w", err)
			}
			return prepare(ctx, turn, in)
		},
	}
}
