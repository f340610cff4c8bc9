package domain

import (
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
