package markdown_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/lintel/lintel/modules/tui/domain/markdown"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

func plain(lines []text.Line) (all string) {
	for _, line := range lines {
		all += line.String() + "\n"
	}
	return all
}

// However a text is cut into pieces, it ends up as it would if it came whole, and little of it is ever unfinished.
func TestStreamEqualsWhole(t *testing.T) {
	blocks := []string{
		"# Title", "Short `code` and [a link](https://example.com).", "---", "> quoted\n> twice",
		strings.Repeat("Some **bold words** and plain ones, ", 60) + "end.",
		strings.Repeat("one line of many\n", 50) + "last",
		strings.Repeat("日本語の文章です。", 80),
		"Steps:\n" + strings.Repeat("1. step\n   - inner\n", 30) + "1. last",
		"Loose:\n\n- a\n\n- b\n  ```sh\n  ls\n  ```\n- [x] c",
		"| a | b |\n|---|--:|\n| 1 | 2 |\n| 333 | 4 |",
		"```go\n" + strings.Repeat("func f() {\n\treturn\n}\n\n", 20) + "// end\n```",
		"```\n1\n2\n3\n4\n5\n6\n```",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		source, width := "", 30+random.IntN(70)
		for range 4 {
			source += blocks[random.IntN(len(blocks))] + "\n\n"
		}
		var stream markdown.Stream
		var got []text.Line
		for rest := source; rest != ""; {
			n := min(1+random.IntN(40), len(rest))
			stream.Write(rest[:n])
			done, tail := stream.Advance(width)
			if got, rest = append(got, done...), rest[n:]; len(tail) > 40 {
				t.Fatalf("%d lines are unfinished:\n%s", len(tail), plain(tail))
			}
		}
		if got, want := plain(append(got, stream.End(width)...)), plain(markdown.Render(source, width)); got != want {
			t.Fatalf("at width %d, streamed:\n%s\nwhole:\n%s", width, got, want)
		}
	}
}

func TestAnyTextStaysText(t *testing.T) {
	pieces := strings.Split("\n|\n\n|\t| |    |- |1. |> |#|```|~~~|*|**|`|[|](|]: |<a>|<!--|&#27;|\x1b[2J|\u009b|\r|\xff|👩‍👩‍👧|語|word|---|===", "|")
	pieces = append(pieces, "|", "|-|")
	random := rand.New(rand.NewPCG(3, 4))
	for range 400 {
		var stream markdown.Stream
		var lines []text.Line
		width := 1 + random.IntN(30)
		for range 30 {
			stream.Write(pieces[random.IntN(len(pieces))])
			done, _ := stream.Advance(width)
			lines = append(lines, done...)
		}
		for _, line := range append(lines, stream.End(width)...) {
			if s := line.String(); s != text.Clean(s) {
				t.Fatalf("%q holds a control character", s)
			}
		}
	}
}
