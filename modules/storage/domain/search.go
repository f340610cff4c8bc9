package domain

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/lintel/lintel/contracts/protocol"
)

// Text gives what a person could read of an item.
func Text(item protocol.Item) []string {
	var texts []string
	switch body := item.Body.(type) {
	case protocol.UserMessage:
		for _, input := range body.Content {
			texts = append(texts, input.Text, input.Path)
		}
	case protocol.AgentMessage:
		return []string{body.Text}
	case protocol.Reasoning:
		return body.Content
	case protocol.CommandExecution:
		return []string{body.Command, body.AggregatedOutput, body.Reason}
	case protocol.FileChange:
		for _, change := range body.Changes {
			texts = append(texts, change.Path, change.Kind.MovePath, change.Diff)
		}
		return append(texts, body.Reason)
	case protocol.McpToolCall:
		return []string{body.Server, body.Tool, string(body.Arguments), body.Summary, body.Reason}
	case protocol.ToolUse:
		return []string{body.Tool, string(body.Arguments), body.Summary, body.Reason}
	case protocol.WebSearch:
		return []string{body.Query}
	}
	return texts
}

// Spaced prepares text for a tokeniser that splits at spaces. In scripts that have none, each character
// becomes a word, so a phrase of them matches anywhere, however short it is.
func Spaced(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for _, r := range norm.NFKC.String(text) {
		switch {
		case r < ' ':
			out.WriteByte(' ')
		case r >= 'ก' && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)):
			out.WriteByte(' ')
			out.WriteRune(r)
			out.WriteByte(' ')
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Phrases turns a user's words into FTS5 queries, in which nothing that the user typed is an operator.
// Each matches the words that start so. Bare punctuation is not indexed, and is left out.
func Phrases(search string) []string {
	var phrases []string
	for word := range strings.FieldsSeq(search) {
		if word = Spaced(word); strings.ContainsFunc(word, func(r rune) bool { return unicode.In(r, unicode.L, unicode.N) }) {
			phrases = append(phrases, `"`+strings.ReplaceAll(word, `"`, `""`)+`"*`)
		}
	}
	slices.Sort(phrases)
	return slices.Compact(phrases)
}
