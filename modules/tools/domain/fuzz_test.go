package domain_test

import (
	"net/url"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/lintel/lintel/modules/tools/domain"
)

// Markup before a paragraph cannot bring a script's text along, and a page's text is of the page's order of size.
func FuzzReadable(f *testing.F) {
	f.Add(`<title>t</title><h2>a <a href="b">c</a></h2><ul><li><pre>d<br>e</pre><ol><li><img alt=f></ul><table><td><code>g`)
	base := &url.URL{Scheme: "https", Host: "a.example"}
	f.Fuzz(func(t *testing.T, markup string) {
		page, err := html.Parse(strings.NewReader("<script>unseen</script><p>seen</p>" + markup))
		if err != nil || strings.Contains(markup, "unseen") || strings.Contains(strings.ToLower(markup), "hidden") {
			return
		}
		if text := domain.Readable(page, base); !strings.Contains(text, "seen") || strings.Contains(text, "unseen") || len(text) > 100+100*len(markup) {
			t.Errorf("it reads %q", text)
		}
	})
}

// No control character survives in a command's output, and it reads the same wherever it is split.
func FuzzScreen(f *testing.F) {
	f.Add("a\x1b[31mb\x1b]0;t\x07\r\n50%\r100%\b\n世\u009b界\x1bP", uint8(4))
	f.Fuzz(func(t *testing.T, raw string, at uint8) {
		show := func(parts ...string) (text string, binary bool) {
			screen := domain.Screen{Redact: func(text string) string { return text }}
			for _, part := range parts {
				text, binary = text+screen.Write([]byte(part)), binary || screen.Binary()
			}
			return text + screen.End(), binary
		}
		whole, binary := show(raw)
		if !utf8.ValidString(whole) || strings.ContainsFunc(whole, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
			t.Errorf("it shows %q", whole)
		}
		cut := min(int(at), len(raw))
		if split, either := show(raw[:cut], raw[cut:]); !binary && !either && split != whole {
			t.Errorf("whole: %q\nsplit: %q", whole, split)
		}
	})
}

func FuzzPatternAgreesWithRegexp(f *testing.F) {
	f.Add(`(?i)^fo+\b|[^a]世$`, "Foo bar\r\nb世\n\xff")
	f.Fuzz(func(t *testing.T, expression, text string) {
		if _, err := domain.NewPattern(expression, false); err == nil {
			agree(t, expression, text)
		}
	})
}

// A patch in a quoted here-document is found as it was written.
func FuzzFindPatch(f *testing.F) {
	f.Add("+$(a) `b` \\\n+'c' \\\\ \"d\"\n\tEOF")
	f.Fuzz(func(t *testing.T, body string) {
		text := "*** Begin Patch\n" + body + "\n*** End Patch\n"
		found, err := domain.FindPatch("cd a && apply_patch <<'EOF'\n" + text + "EOF\n")
		if err == nil && !strings.Contains(text, "\nEOF\n") && !strings.ContainsAny(body, "\r\x00") && (found == nil || found.Text != text) {
			t.Errorf("found %q", found)
		}
	})
}
