package plaintext_test

import (
	"testing"

	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
)

func TestTextStaysText(t *testing.T) {
	for _, c := range []struct{ text, inert, line, words, quoted string }{
		{"é 日本", "é 日本", "é 日本", "é 日本", "é 日本"},
		{"a\x1b[2J\u009b", "a\ufffd[2J\ufffd", "a\ufffd[2J\ufffd", "a [2J", `"a\x1b[2J\u009b"`},
		{"a\r\n\tb\r", "a\n\tb\ufffd", "a\ufffd\ufffd\tb\ufffd", "a b", `"a\r\n\tb\r"`},
		{"a\u202eb\u200bc", "a\ufffdb\ufffdc", "a\ufffdb\ufffdc", "a b c", `"a\u202eb\u200bc"`},
		{"a\x9b", "a\ufffd", "a\ufffd", "a\ufffd", `"a\x9b"`},
		{"👩\u200d💻", "👩\u200d💻", "👩\u200d💻", "👩\u200d💻", `"👩\u200d💻"`},
	} {
		got := [...]string{plaintext.Inert(c.text), plaintext.InertLine(c.text), plaintext.Words(c.text), plaintext.Quote(c.text)}
		if want := [...]string{c.inert, c.line, c.words, c.quoted}; got != want {
			t.Errorf("%q: got %q, want %q", c.text, got, want)
		}
	}
}

func TestProseKeepsAZeroWidthSpace(t *testing.T) {
	if got := plaintext.Prose("\u200b\u2066\a"); got != "\u200b\ufffd\ufffd" {
		t.Errorf("got %q", got)
	}
}

func TestClipCutsBetweenCharacters(t *testing.T) {
	for size, want := range []string{"…", "a…", "a…", "a…", "a日…", "a日b", "a日b"} {
		if got := plaintext.Clip("a日b", size); got != want {
			t.Errorf("%d bytes: got %q, want %q", size, got, want)
		}
	}
}
