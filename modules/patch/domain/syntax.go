package domain

import (
	"bytes"
	"errors"
	"fmt"
	"go/parser"
	"go/scanner"
	"go/token"
)

const shownErrors = 3

// NewSyntaxErrors returns the first syntax errors of Go source that its earlier form, which is nil
// for a new file, did not have. Each reads "line:column: message".
func NewSyntaxErrors(before, after []byte) []string {
	if before != nil && changedPartsParse(before, after) {
		return nil
	}
	found := syntaxErrors(after)
	known := map[string]int{}
	if len(found) > 0 && before != nil {
		for _, e := range syntaxErrors(before) {
			known[e.Msg]++
		}
	}
	var fresh []string
	for _, e := range found {
		if known[e.Msg]--; known[e.Msg] < 0 && len(fresh) < shownErrors {
			fresh = append(fresh, fmt.Sprintf("%d:%d: %s", e.Pos.Line, e.Pos.Column, printable(e.Msg)))
		}
	}
	return fresh
}

func syntaxErrors(source []byte) scanner.ErrorList {
	_, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	var list scanner.ErrorList
	errors.As(err, &list)
	list.RemoveMultiples()
	return list
}

// changedPartsParse spares a large file a whole parse in the usual case, that of a sound edit.
func changedPartsParse(before, after []byte) bool {
	changed := bytes.Clone(declaration(after))
	after = after[len(changed):]
	// at follows after through before. Where they part, ends collects what lies ahead in before, at twice
	// the pace of after, so that they meet again whether declarations were added or removed.
	at := len(declaration(before))
	ahead, ends := at, map[string]int{}
	for len(after) > 0 {
		part := declaration(after)
		after = after[len(part):]
		if bytes.HasPrefix(before[at:], part) && (len(after) > 0 || at+len(part) == len(before)) {
			at += len(part)
			continue
		}
		ahead = max(ahead, at)
		for range 2 {
			old := declaration(before[ahead:])
			ahead += len(old)
			ends[string(old)] = ahead
		}
		if end, ok := ends[string(part)]; ok {
			at = end
		} else {
			changed = append(changed, part...)
		}
	}
	return len(syntaxErrors(changed)) == 0
}

// declaration cuts Go source after the first line "}" that ends a top-level declaration.
func declaration(source []byte) []byte {
	depth := 0
	skip := func(from int, closer string) int {
		if n := bytes.Index(source[from:], []byte(closer)); n >= 0 {
			return from + n + len(closer) - 1
		}
		return len(source)
	}
	for i := 0; i < len(source)-1; i++ {
		if !significant[source[i]] {
			continue
		}
		switch c := source[i]; c {
		case '{', '(':
			depth++
		case '}', ')':
			if depth--; depth == 0 && c == '}' && i > 0 && source[i-1] == '\n' && (source[i+1] == '\n' || bytes.HasPrefix(source[i+1:], []byte("\r\n"))) {
				return source[:skip(i, "\n")+1]
			}
		case '`':
			i = skip(i+1, "`")
		case '/':
			switch source[i+1] {
			case '/':
				i = skip(i, "\n")
			case '*':
				i = skip(i+2, "*/")
			}
		default:
			for i++; i < len(source) && source[i] != c && source[i] != '\n'; i++ {
				if source[i] == '\\' {
					i++
				}
			}
		}
	}
	return source
}

var significant = [256]bool{'{': true, '}': true, '(': true, ')': true, '`': true, '/': true, '"': true, '\'': true}
