package domain

import (
	"slices"
	"strings"

	prompt "github.com/lintel/lintel/modules/prompt/contract"
)

// maxMarks bounds the words that are looked up, since a paste may hold any number.
const maxMarks = 50

// Pointers tells the model which words of a message are paths marked with @, and that it has only their
// names. A path with spaces stands in double quotes.
func Pointers(input string, exists func(path string) bool) (section prompt.Section, found bool) {
	var paths []string
	for range maxMarks {
		before, rest, marked := strings.Cut(input, "@")
		if input = rest; !marked {
			break
		}
		if before != "" && !strings.ContainsAny(before[len(before)-1:], " \t\n(") {
			continue
		}
		ends := " \t\r\n"
		if quoted, ok := strings.CutPrefix(rest, `"`); ok {
			rest, ends = quoted, "\"\n"
		}
		if end := strings.IndexAny(rest, ends); end >= 0 {
			rest = rest[:end]
		}
		if path := strings.TrimRight(rest, ".,;:!?)"); path != "" && !slices.Contains(paths, path) && exists(path) {
			paths = append(paths, path)
		}
	}
	text := "The user points to these paths with @. Their content is not attached, so read what you need: " + strings.Join(paths, ", ")
	return prompt.Section{Name: "paths", Text: text}, len(paths) > 0
}
