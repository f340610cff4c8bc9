package domain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/lintel/lintel/contracts/protocol"
)

// Form is what a server asks the user to fill in: an object of plain values and lists of choices.
type Form struct{ schema jsonschema.Schema }

// ParseForm reads an elicitation's requested schema.
func ParseForm(schema any) (form Form, err error) {
	encoded, err := json.Marshal(schema)
	if err == nil && schema != nil {
		err = json.Unmarshal(encoded, &form.schema)
	}
	maps.DeleteFunc(form.schema.Properties, func(_ string, field *jsonschema.Schema) bool { return field == nil })
	return form, err
}

// Questions puts one question for each field, the required ones first.
func (f Form) Questions() []protocol.Question {
	var required, optional []protocol.Question
	for _, name := range slices.Sorted(maps.Keys(f.schema.Properties)) {
		field := f.schema.Properties[name]
		q := protocol.Question{ID: name, Header: cmp.Or(field.Title, name), Question: cmp.Or(field.Description, field.Title, name), Options: choices(field)}
		if field.Type == "array" {
			q.Question += " (separate several with commas)"
		}
		needed := slices.Contains(f.schema.Required, name)
		if field.Default != nil {
			q.Question += fmt.Sprintf(" (default: %s)", field.Default)
		} else if !needed {
			q.Question += " (optional)"
		}
		if needed {
			required = append(required, q)
		} else {
			optional = append(optional, q)
		}
	}
	return append(required, optional...)
}

func choices(field *jsonschema.Schema) (options []protocol.Option) {
	if field.Type == "boolean" {
		return []protocol.Option{{Label: "yes"}, {Label: "no"}}
	} else if field.Items != nil {
		return choices(field.Items)
	}
	titles, _ := field.Extra["enumNames"].([]any)
	for i, value := range field.Enum {
		options = append(options, protocol.Option{Label: fmt.Sprint(value)})
		if i < len(titles) {
			options[i].Description = fmt.Sprint(titles[i])
		}
	}
	for _, choice := range slices.Concat(field.OneOf, field.AnyOf) {
		if choice != nil && choice.Const != nil {
			options = append(options, protocol.Option{Label: fmt.Sprint(*choice.Const), Description: choice.Title})
		}
	}
	return options
}

// Fill converts a person's answers. An empty one means the field's default. The error names the field.
func (f Form) Fill(answers map[string]string) (map[string]any, error) {
	content := map[string]any{}
	for _, q := range f.Questions() {
		field, text := f.schema.Properties[q.ID], strings.TrimSpace(answers[q.ID])
		var value any
		switch {
		case text != "":
			value = convert(field, text)
		case field.Default != nil:
			_ = json.Unmarshal(field.Default, &value) // it came from JSON
		case slices.Contains(f.schema.Required, q.ID):
			return nil, fmt.Errorf("%s needs an answer", q.Header)
		default:
			continue
		}
		rules, err := field.Resolve(nil)
		if err == nil {
			err = rules.Validate(value)
		}
		if err != nil {
			return nil, fmt.Errorf("%s does not fit: %s", q.Header, strings.TrimPrefix(err.Error(), "validating root: "))
		}
		content[q.ID] = value
	}
	return content, nil
}

// convert leaves text that does not fit as it is, for validation to refuse.
func convert(field *jsonschema.Schema, text string) any {
	switch field.Type {
	case "boolean":
		if yes, ok := map[string]bool{"yes": true, "y": true, "true": true, "no": false, "n": false, "false": false}[strings.ToLower(text)]; ok {
			return yes
		}
	case "integer", "number":
		if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
			return whole
		}
		var number float64
		if json.Unmarshal([]byte(text), &number) == nil {
			return number
		}
	case "array":
		list := []any{}
		for part := range strings.SplitSeq(text, ",") {
			list = append(list, strings.TrimSpace(part))
		}
		return list
	}
	return text
}
