package domain

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	yamldoc "github.com/lintel/lintel/modules/yamldoc/contract"
)

// ParseFile reads the content of a settings file, which errors call name.
func ParseFile(name string, data []byte) (Value, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return Value{}, Invalid(name, "not UTF-8 text; save it as UTF-8")
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	root, err := parseYAML(text, func(line int) string { return fmt.Sprintf("%s:%d", name, line) })
	if root.kind != null && root.kind != mapping {
		return Value{}, Invalid(root.place, "the file %s", needsMapping)
	}
	return root, err
}

func parseYAML(text string, place func(line int) string) (Value, error) {
	body, err := yamldoc.Parse(text)
	if fault, ok := errors.AsType[*yamldoc.Fault](err); ok {
		return Value{}, Invalid(place(fault.Line), "%s", fault.Reason)
	} else if err != nil {
		// The library's own rendering shows nearby lines, and its messages quote the input.
		syntax, ok := errors.AsType[yaml.Error](err)
		if !ok || syntax.GetToken() == nil {
			return Value{}, Invalid(place(1), "not valid YAML")
		}
		reason := regexp.MustCompile(`".*"`).ReplaceAllString(syntax.GetMessage(), "(not shown)")
		line := syntax.GetToken().Position.Line
		return Value{}, Invalid(place(line), "not valid YAML: %s%s", reason, yamldoc.Hint(text, line))
	}
	if body == nil {
		return Value{}, nil
	}
	return document{place: place, anchors: map[string]Value{}}.value(body)
}

// document converts one YAML syntax tree, resolving its aliases.
type document struct {
	place   func(line int) string
	anchors map[string]Value
}

func (d document) at(node ast.Node) string { return d.place(node.GetToken().Position.Line) }

func (d document) value(node ast.Node) (Value, error) {
	place := d.at(node)
	switch node := node.(type) {
	case *ast.NullNode:
		return Value{place: place}, nil
	case *ast.LiteralNode:
		return Value{kind: scalar, place: place, text: node.Value.Value, quoted: true}, nil
	case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode:
		quoted := node.GetToken().Indicator == token.QuotedScalarIndicator
		return Value{kind: scalar, place: place, text: node.GetToken().Value, quoted: quoted}, nil
	case *ast.MappingNode:
		return d.mapping(node)
	case *ast.MappingKeyNode:
		return d.value(node.Value)
	case *ast.SequenceNode:
		items := make([]Value, len(node.Values))
		for i, item := range node.Values {
			var err error
			if items[i], err = d.value(item); err != nil {
				return Value{}, err
			}
		}
		return Value{kind: list, place: place, items: items}, nil
	case *ast.AnchorNode:
		value, err := d.value(node.Value)
		d.anchors[node.Name.GetToken().Value] = value
		return value, err
	case *ast.AliasNode:
		return d.anchors[node.Value.GetToken().Value], nil
	case *ast.TagNode:
		if node.Start.Value == "!!str" {
			return d.value(node.Value)
		}
	}
	return Value{}, Invalid(place, "an unknown tag; put quotes around text that starts with !")
}

func (d document) mapping(node *ast.MappingNode) (Value, error) {
	entries := make(map[string]Value, len(node.Values))
	var inherited []Value
	for _, pair := range node.Values {
		value, err := d.value(pair.Value)
		if err != nil {
			return Value{}, err
		}
		value.place = d.at(pair.Key)
		if pair.Key.IsMergeKey() {
			if inherited = value.items; value.kind != list {
				inherited = []Value{value}
			}
			continue
		}
		key, err := d.value(pair.Key)
		if err != nil {
			return Value{}, err
		}
		if key.kind != scalar {
			return Value{}, Invalid(value.place, "a key must be text; put quotes around it")
		}
		entries[key.text] = value
	}
	for _, parent := range inherited {
		if parent.kind != mapping {
			return Value{}, Invalid(parent.place, "<< takes a mapping or a list of mappings")
		}
		for key, value := range parent.entries {
			if _, set := entries[key]; !set {
				entries[key] = value
			}
		}
	}
	return Value{kind: mapping, place: d.at(node), entries: entries}, nil
}
