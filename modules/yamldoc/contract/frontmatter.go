package yamldoc

import (
	"errors"
	"strings"
)

// FrontMatter splits a Markdown text whose lines end in LF. The head keeps its line numbers, and is empty if
// there is none.
func FrontMatter(text string) (head, body string, err error) {
	first, rest, _ := strings.Cut(text, "\n")
	if strings.TrimSpace(first) != "---" {
		return "", text, nil
	}
	end := len(first) + 1
	for line := range strings.Lines(rest) {
		if strings.TrimRight(line, " \t\n") == "---" {
			return text[len(first):end], strings.TrimSpace(text[end+len(line):]), nil
		}
		end += len(line)
	}
	return "", "", errors.New("its front matter has no closing ---")
}
