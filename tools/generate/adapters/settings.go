package adapters

import "github.com/lintel/lintel/tools/generate/domain"

// settingsSchema describes config.yaml.
func settingsSchema(src *source) (*domain.Schema, error) {
	settings, err := src.eval(src.find("cmd/lintel"), "settings")
	if err != nil {
		return nil, err
	}
	s := src.shaper()
	s.inline = true
	root := asWritten(s.of(settings, ""))
	root.Schema, root.Title, root.Description = draft, "Lintel's settings", "The contents of config.yaml."
	return root, s.err
}

// asWritten fits a schema to how settings are read: an unknown key is an error, any key may be left to
// another layer, and a variable may stand for any single value.
func asWritten(s *domain.Schema) *domain.Schema {
	s.Required = nil
	for key, property := range s.Properties {
		s.Properties[key] = asWritten(property)
	}
	switch {
	case s.Items != nil:
		s.Items = asWritten(s.Items)
	case s.AdditionalProperties != nil:
		s.AdditionalProperties = asWritten(s.AdditionalProperties)
	case s.Type == "object":
		s.AdditionalProperties = &domain.Schema{Not: &domain.Schema{}}
	case s.Enum != nil || s.Type != "" && s.Type != "string":
		variable := &domain.Schema{Type: "string", Pattern: `\$`}
		return &domain.Schema{Description: s.Description, AnyOf: []*domain.Schema{{Type: s.Type, Enum: s.Enum}, variable}}
	}
	return s
}
