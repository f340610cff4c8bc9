package adapters

import (
	"go/ast"
	"go/types"

	"github.com/lintel/lintel/tools/generate/domain"
)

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

// toolsSchema defines the input of each tool that a module declares: by tools.Define, or by a generic
// function like it, which takes the tool's name first and has its input as the first type parameter.
func toolsSchema(src *source) (*domain.Schema, error) {
	s := src.shaper()
	s.inline = true
	root := &domain.Schema{Schema: draft, Title: "The inputs of Lintel's tools", Defs: map[string]*domain.Schema{}}
	tool := src.find("modules/tools/contract").PkgPath + ".Tool"
	for _, pkg := range src.packages {
		for _, file := range pkg.Syntax {
			for node := range ast.Preorder(file) {
				if name, call := namingCall(pkg, node, tool); call != nil {
					if input := firstTypeArgument(pkg.TypesInfo, call.Fun); input != nil {
						root.Defs[name] = s.of(input, name)
					}
				}
			}
		}
	}
	return root, s.err
}

func firstTypeArgument(info *types.Info, function ast.Expr) types.Type {
	for node := range ast.Preorder(function) {
		if name, ok := node.(*ast.Ident); ok && info.Instances[name].TypeArgs.Len() > 0 {
			return info.Instances[name].TypeArgs.At(0)
		}
	}
	return nil
}
