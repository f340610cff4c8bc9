package yamldoc

import (
	"fmt"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// MaxSize is the most bytes of a document.
const MaxSize = 1 << 20

const (
	maxMarks    = 100_000
	maxDepth    = 64
	maxKeys     = 2000 // of one mapping
	maxKey      = 1024 // bytes; YAML itself allows an implicit key 1,024 characters
	maxPath     = 2 * maxKey
	maxMarkers  = 100 // lines of --- or ...
	maxExpanded = 8 << 20
	// nodeSize is what a value counts for in maxExpanded, beside its text.
	nodeSize = 16
)

// checkSize bounds the tokens before the lexer makes them, at some 300 bytes each: a mark ends at most two.
func checkSize(text string) error {
	if len(text) > MaxSize {
		return &Fault{1, fmt.Sprintf("it is larger than the limit of %d MiB", MaxSize>>20)}
	}
	marks := 0
	for i := range len(text) {
		switch text[i] {
		case '-', '?', ':':
			if i+1 < len(text) && text[i+1] > ' ' {
				continue
			}
		case ',', '[', ']', '{', '}', '&', '*', '!', '#', '|', '>':
		default:
			continue
		}
		if marks++; marks > maxMarks {
			return &Fault{1 + strings.Count(text[:i], "\n"), fmt.Sprintf("it has more than the limit of %d punctuation marks", maxMarks)}
		}
	}
	return nil
}

// level is a mapping or a list that is still open.
type level struct {
	column, keys int
	// path is the length of the keys that lead to its newest entry. The parser copies them for each value.
	path int
	flow bool
}

// checkShape follows the nesting by columns and brackets, which is enough to bound the parser's work.
func checkShape(tokens token.Tokens) error {
	open, markers := []level{{}}, 0
	for i, t := range tokens {
		switch top := open[len(open)-1]; t.Type {
		case token.DocumentHeaderType, token.DocumentEndType:
			markers++
		case token.SequenceStartType, token.MappingStartType:
			open = append(open, level{flow: true, path: top.path})
		case token.SequenceEndType, token.MappingEndType, token.CollectEntryType:
			for len(open) > 1 && !open[len(open)-1].flow {
				open = open[:len(open)-1]
			}
			if len(open) > 1 && t.Type != token.CollectEntryType {
				open = open[:len(open)-1]
			}
		case token.SequenceEntryType, token.MappingKeyType:
			open = enter(open, t.Position.Column, 0)
		case token.MappingValueType:
			key := tokens[max(i-1, 0)]
			if len(key.Value) > maxKey {
				return fault(key, "a key is longer than the limit of %d bytes", maxKey)
			}
			open = enter(open, startOfKey(tokens[:max(i, 1)]), len(key.Value))
			open[len(open)-1].keys++
		}
		switch top := open[len(open)-1]; {
		case len(open) > maxDepth+1 || top.path > maxPath:
			return fault(t, "it is nested more deeply than the limit of %d levels, or %d bytes of keys", maxDepth, maxPath)
		case top.keys > maxKeys:
			return fault(t, "a mapping has more than the limit of %d keys", maxKeys)
		case markers > maxMarkers:
			return fault(t, "it holds more than one YAML document")
		}
	}
	return nil
}

// startOfKey gives the column of the last token, or of the anchor and the tag before it.
func startOfKey(tokens token.Tokens) int {
	at := len(tokens) - 1
	for line := tokens[at].Position.Line; at > max(0, len(tokens)-5) && tokens[at-1].Position.Line == line; at-- {
		if kind := tokens[at-1].Indicator; kind == token.BlockStructureIndicator || kind == token.FlowCollectionIndicator {
			break
		}
	}
	return tokens[at].Position.Column
}

// enter leaves the levels that are indented further than an entry, and opens one for it unless it has siblings.
func enter(open []level, column, key int) []level {
	for len(open) > 1 && open[len(open)-1].column > column {
		open = open[:len(open)-1]
	}
	if len(open) == 1 || open[len(open)-1].column < column {
		open = append(open, level{column: column})
	}
	if top := &open[len(open)-1]; key > 0 || top.keys == 0 {
		top.path = open[len(open)-2].path + key
	}
	return open
}

// expansion measures a document as it would be with each alias written out.
type expansion struct {
	anchors map[string]int
	size    int
	err     error
}

func (e *expansion) Visit(node ast.Node) ast.Visitor {
	if node == nil || e.err != nil {
		return nil
	}
	switch node := node.(type) {
	case *ast.AnchorNode:
		name, before := node.Name.GetToken().Value, e.size
		delete(e.anchors, name) // so that it cannot hold itself
		ast.Walk(e, node.Value)
		e.anchors[name] = e.size - before
		return nil
	case *ast.AliasNode:
		size, known := e.anchors[node.Value.GetToken().Value]
		if e.size += size; !known {
			e.err = fault(node.Start, "an unknown alias; put quotes around text that starts with *")
		} else if e.size > maxExpanded {
			e.err = fault(node.Start, "with its aliases written out, it is larger than the limit of %d MiB", maxExpanded>>20)
		}
		return nil
	}
	e.size += nodeSize + len(node.GetToken().Value)
	return e
}
