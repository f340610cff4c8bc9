package domain

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/lintel/lintel/contracts/protocol"
)

// Form judges a turn's last message.
type Form func(text string) error

// The library reads a schema's text again at each level.
const (
	maxSchema      = 1 << 20
	maxSchemaDepth = 100
)

func checkSchemaSize(encoded protocol.JSON) error {
	if len(encoded) > maxSchema {
		return fmt.Errorf("it is larger than %d MiB", maxSchema>>20)
	}
	tokens := json.NewDecoder(bytes.NewReader(encoded))
	tokens.UseNumber()
	for depth := 0; depth <= maxSchemaDepth; {
		switch token, err := tokens.Token(); {
		case err != nil:
			return nil //nolint:nilerr // it is the end, or a fault that decoding names better
		case token == json.Delim('{'), token == json.Delim('['):
			depth++
		case token == json.Delim('}'), token == json.Delim(']'):
			depth--
		}
	}
	return fmt.Errorf("it is nested more deeply than %d levels", maxSchemaDepth)
}

// CompileForm makes the Form of an output schema. Without a schema, every message fits.
func CompileForm(encoded protocol.JSON) (Form, error) {
	if encoded == nil {
		return func(string) error { return nil }, nil
	}
	resolved, references, err := resolve(encoded)
	if err != nil {
		return nil, protocol.Errorf(protocol.CodeInvalid, "read the output schema: %v", err)
	}
	return func(text string) error {
		var value any
		if err := json.Unmarshal([]byte(text), &value); err != nil {
			return fmt.Errorf("it is not JSON alone: %w", err)
		}
		if references.refers {
			if err := references.checkEffort(value, len(text)); err != nil {
				return err
			}
		}
		if err := resolved.Validate(value); err != nil {
			return fmt.Errorf("%.4000s", err.Error()) // it may quote the value once for each alternative
		}
		return nil
	}, nil
}

func resolve(encoded protocol.JSON) (*jsonschema.Resolved, *outline, error) {
	if err := checkSchemaSize(encoded); err != nil {
		return nil, nil, err
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(encoded, &schema); err != nil {
		return nil, nil, err
	}
	// The library knows two drafts by their exact names, and under any other name finds that nothing fits.
	if strings.Contains(schema.Schema, "/draft-0") {
		schema.Schema = "http://json-schema.org/draft-07/schema#"
	} else {
		schema.Schema = ""
	}
	references, err := outlineOf(encoded)
	if err != nil {
		return nil, nil, err
	}
	if references.refers {
		tagsFirst(&schema)
	}
	resolved, err := schema.Resolve(nil)
	return resolved, references, err
}
