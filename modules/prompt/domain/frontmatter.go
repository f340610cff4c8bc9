package domain

import (
	"strings"

	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
	yamldoc "github.com/lintel/lintel/modules/yamldoc/contract"
)

// frontMatter splits a Markdown text into the values of its top-level keys and its body. Each value is read
// by itself, because much real front matter is not valid YAML: an unquoted one may hold colons.
func frontMatter(text string) (map[string]string, string, error) {
	head, body, err := yamldoc.FrontMatter(text)
	if head == "" {
		return nil, body, err
	}
	lines, key := map[string][]string{}, ""
	for line := range strings.Lines(head[1:]) {
		name, value, isKey := strings.Cut(line, ":")
		name = strings.TrimRight(name, " \t")
		switch {
		case strings.HasPrefix(line, "#"):
		case isKey && name != "" && !strings.ContainsAny(name, " \t"):
			key = strings.ToLower(strings.Trim(name, `"'`))
			lines[key] = []string{value}
		default:
			lines[key] = append(lines[key], line)
		}
	}
	values := map[string]string{}
	for key, value := range lines {
		values[key] = strings.Join(value, "")
	}
	return values, body, nil
}

// scalar gives a value as one line.
func scalar(raw string) string {
	raw = strings.TrimSpace(raw)
	if raw != "" && strings.ContainsAny(raw[:1], `"'|>`) {
		var entry struct{ Value string }
		if yamldoc.Unmarshal("value: "+raw+"\n", &entry) == nil {
			raw = entry.Value
		}
	}
	return plaintext.Words(raw)
}

// word gives a value that is no prose, so that a # in it starts a comment.
func word(raw string) string {
	raw, _, _ = strings.Cut(strings.ReplaceAll(raw, "\t", " "), " #")
	return scalar(raw)
}

// Fields is for the front matter of files that other modules read.
func Fields(text string) (map[string]string, string, error) {
	values, body, err := frontMatter(text)
	for key, raw := range values {
		// Once a list is on one line, a comment on one of its entries would swallow the rest.
		if start := strings.TrimSpace(raw); start != "" && strings.ContainsAny(start[:1], "-[#") {
			lines := strings.Split(raw, "\n")
			for i := range lines {
				lines[i] = word(lines[i])
			}
			raw = strings.Join(lines, " ")
		}
		values[key] = scalar(raw)
	}
	return values, body, err
}
