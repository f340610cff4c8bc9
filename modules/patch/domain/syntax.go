package domain

import (
	"bytes"
	"errors"
	"fmt"
	"go/parser"
	"go/scanner"
	"go/token"
	"hash/maphash"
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
	seed := maphash.MakeSeed()
	known := make(chan map[uint64]bool)
	go func() {
		hashes := map[uint64]bool{}
		for _, part := range declarations(before)[1:] {
			hashes[maphash.Bytes(seed, part)] = true
		}
		known <- hashes
	}()
	parts := declarations(after)
	hashes, changed := <-known, bytes.Clone(parts[0])
	for _, part := range parts[1:] {
		if !hashes[maphash.Bytes(seed, part)] {
			changed = append(changed, part...)
		}
	}
	return len(syntaxErrors(changed)) == 0
}

// declarations cuts Go source after each line "}" that ends a top-level declaration.
func declarations(source []byte) [][]byte {
	var parts [][]byte
	start, depth := 0, 0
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
			if depth--; depth == 0 && c == '}' && i > 0 && source[i-1] == '\n' && source[i+1] == '\n' {
				parts, start = append(parts, source[start:i+2]), i+2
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
	return append(parts, source[start:])
}

var significant = [256]bool{'{': true, '}': true, '(': true, ')': true, '`': true, '/': true, '"': true, '\'': true}
