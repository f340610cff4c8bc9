package markdown_test

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/lintel/lintel/modules/tui/domain/markdown"
)

// However a reply is cut into pieces, no control character reaches the terminal.
func FuzzStream(f *testing.F) {
	f.Add("# a\n\n> - [b](c\x1b) &#27;\n\n| d | 語 |\n|-|-:|\n| \u009b |\n\n```go\nfunc\t\x07\n```\n1. e\r\n", uint8(3), uint8(20))
	f.Fuzz(func(t *testing.T, source string, piece, width uint8) {
		var stream markdown.Stream
		lines := markdown.Render(source, 1+int(width))
		for part := range slices.Chunk([]rune(source), 1+int(piece)+len(source)/50) {
			stream.Write(string(part))
			done, tail := stream.Advance(1 + int(width))
			lines = append(append(lines, done...), tail...)
		}
		for _, line := range append(lines, stream.End(1+int(width))...) {
			if strings.ContainsFunc(line.String(), unicode.IsControl) {
				t.Fatalf("%q holds a control character", line.String())
			}
		}
	})
}
