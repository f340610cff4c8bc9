package domain

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/lintel/lintel/contracts/protocol"
)

// MaxSendBacks is how often one turn is sent back for each kind of fault in its ending.
const MaxSendBacks = 3

// maxListed bounds the violations in one message; the rest are listed once these are mended.
const maxListed = 20

// SendBack tells the model why its turn cannot end yet.
func SendBack(check protocol.ArchitectureCheck) *protocol.Message {
	var text strings.Builder
	text.WriteString("This turn's changes break the architecture policy. Mend these before you finish:")
	for _, v := range check.Violations[:min(len(check.Violations), maxListed)] {
		fmt.Fprintf(&text, "\n%s", v)
	}
	if more := len(check.Violations) - maxListed; more > 0 {
		fmt.Fprintf(&text, "\n(and %d more)", more)
	}
	if len(check.Unapproved) > 0 {
		fmt.Fprintf(&text, "\nThe change to %s is not approved and has no effect.", strings.Join(check.Unapproved, " and "))
	}
	return Notice(text.String())
}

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
	var schema jsonschema.Schema
	var resolved *jsonschema.Resolved
	err := checkSchemaSize(encoded)
	if err == nil {
		err = json.Unmarshal(encoded, &schema)
	}
	if err == nil {
		resolved, err = schema.Resolve(nil)
	}
	if err != nil {
		return nil, protocol.Errorf(protocol.CodeInvalid, "read the output schema: %v", err)
	}
	return func(text string) error {
		var value any
		if err := json.Unmarshal([]byte(text), &value); err != nil {
			return fmt.Errorf("it is not JSON alone: %w", err)
		}
		return resolved.Validate(value)
	}, nil
}
