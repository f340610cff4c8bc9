package domain

import (
	"strings"
	"unicode"
)

// words splits a Go name, in lower case: MCPServerList is mcp, server, list.
func words(name string) (all []string) {
	letters, start := []rune(name), 0
	for i := 1; i < len(letters); i++ {
		if unicode.IsUpper(letters[i]) && (!unicode.IsUpper(letters[i-1]) || i+1 < len(letters) && unicode.IsLower(letters[i+1])) {
			all, start = append(all, strings.ToLower(string(letters[start:i]))), i
		}
	}
	return append(all, strings.ToLower(string(letters[start:])))
}

func camelCase(name string) string {
	first := words(name)[0]
	return first + name[len(first):]
}

func snakeCase(name string) string { return strings.Join(words(name), "_") }

func isIdentifier(name string) bool {
	return name != "" && !unicode.IsDigit(rune(name[0])) &&
		!strings.ContainsFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
