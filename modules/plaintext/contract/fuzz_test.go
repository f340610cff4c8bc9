package plaintext_test

import (
	"strconv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
)

func FuzzNothingSteers(f *testing.F) {
	f.Add("a\r\n\x1b[2J\u202e\u200b\xff\u009b世界", 9)
	f.Fuzz(func(t *testing.T, text string, size int) {
		for _, shown := range []string{plaintext.Inert(text), plaintext.Prose(text), plaintext.InertLine(text), plaintext.Words(text), plaintext.Quote(text)} {
			if !utf8.ValidString(shown) || strings.ContainsFunc(shown, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) && r != '\n' && r != '\t' }) {
				t.Errorf("%q can steer a terminal", shown)
			}
		}
		if back, _ := strconv.Unquote(plaintext.Quote(text)); back != text && plaintext.Quote(text) != text {
			t.Errorf("quoted, it reads back as %q", back)
		}
		clipped := plaintext.Clip(text, max(size, 0))
		if kept := strings.TrimSuffix(clipped, "…"); !strings.HasPrefix(text, kept) || len(kept) > max(size, 0) || utf8.ValidString(text) && !utf8.ValidString(kept) {
			t.Errorf("clipped to %q", clipped)
		}
	})
}
