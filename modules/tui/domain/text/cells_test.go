package text_test

import (
	"testing"
	"unicode"

	"github.com/lintel/lintel/modules/tui/domain/text"
)

func TestNothingHidesOrReorders(t *testing.T) {
	for r := range rune(0x3000) {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) && text.Clean(string(r)) == string(r) {
			t.Errorf("%U is printed as it is", r)
		}
	}
	if got, want := text.Clean("rm a\u2060\U000e0062 👩\u200d💻"), "rm a<U+2060><U+E0062> 👩\u200d💻"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
