// Package yamldoc parses one YAML document within bounds. The library's time and memory grow with the
// square of a document's depth and of a mapping's size, and exponentially with aliases, so all YAML that
// someone else wrote comes through here. It is pure, so any layer may use it.
package yamldoc

import (
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// Fault is why a text is refused. Its Reason quotes nothing of the text.
type Fault struct {
	Line   int
	Reason string
}

func (f *Fault) Error() string { return fmt.Sprintf("line %d: %s", f.Line, f.Reason) }

func fault(at *token.Token, format string, args ...any) error {
	return &Fault{at.Position.Line, fmt.Sprintf(format, args...)}
}

// Parse gives the document of a text whose lines end in LF, or nil if it holds none. An error is a *Fault,
// or the library's own for bad syntax.
func Parse(text string) (body ast.Node, err error) {
	if err := checkSize(text); err != nil {
		return nil, err
	}
	tokens := tokenize(text)
	if err := checkShape(tokens); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0)
	if err != nil {
		return nil, err
	}
	for _, doc := range file.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType {
			continue
		}
		if body != nil && body.Type() != ast.NullType {
			return nil, fault(doc.Body.GetToken(), "a second YAML document begins; remove the --- above this line")
		}
		body = doc.Body
	}
	if body == nil {
		return nil, nil
	}
	expanded := expansion{anchors: map[string]int{}}
	ast.Walk(&expanded, body)
	return body, expanded.err
}

// Decode stores a document in a value, as yaml.Unmarshal would.
func Decode(body ast.Node, into any, options ...yaml.DecodeOption) (err error) {
	if body == nil {
		return nil
	}
	// The decoder panics at some tags in the place of a list.
	defer func() {
		if recover() != nil {
			err = fault(body.GetToken(), "a value cannot be read; put quotes around text that starts with !")
		}
	}()
	return yaml.NodeToValue(body, into, options...)
}

// Unmarshal is Parse and Decode, with errors of one line.
func Unmarshal(text string, into any) error {
	body, err := Parse(text)
	if err == nil {
		err = Decode(body, into)
	}
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return fmt.Errorf("line %d: %s", syntax.GetToken().Position.Line, syntax.GetMessage())
	}
	return err
}

// Hint goes on from the message of a syntax error, with a cause that is hard to see on its line, or is empty.
func Hint(text string, line int) string {
	lines := strings.Split(text, "\n")
	switch written := lines[min(max(line, 1), len(lines))-1]; {
	case strings.Contains(written, "\u00a0"):
		return "; replace the no-break space with a plain one"
	case strings.HasPrefix(strings.TrimLeft(written, " "), "\t"):
		return "; indent with spaces, not tabs"
	case strings.Contains(written, "${"):
		return "; inside brackets or braces, put quotes around ${NAME}"
	}
	return ""
}

// tokenize mends two silent losses in the library: tabs inside unquoted text, and all that follows
// an empty document.
func tokenize(text string) token.Tokens {
	var tokens token.Tokens
	for _, t := range lexer.Tokenize(text) {
		switch written := strings.TrimSpace(t.Origin); {
		case t.Type == token.CommentType:
			continue
		case t.Type == token.DocumentHeaderType && len(tokens) > 0 && tokens[len(tokens)-1].Type == t.Type:
			continue
		case t.Type == token.StringType && written != t.Value && strings.ReplaceAll(written, "\t", "") == t.Value:
			t.Value = written
		}
		tokens = append(tokens, t)
	}
	return tokens
}
