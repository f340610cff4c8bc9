// Package plaintext keeps someone else's text from acting on a terminal or hiding from a reader, and cuts
// text between characters. It is pure, so any layer may use it.
package plaintext

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Steers reports whether a terminal would obey a character, or reorder text for it. A line feed and a tab
// do not count.
func Steers(r rune) bool {
	return unicode.IsControl(r) && r != '\n' && r != '\t' || r >= utf8.RuneSelf && unicode.Is(unicode.Bidi_Control, r)
}

// Unseen reports whether a character steers, or a reader would miss it. The joiners do not count: they are
// part of some scripts and of emoji.
func Unseen(r rune) bool {
	return Steers(r) || r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r) && r != '\u200c' && r != '\u200d'
}

// Inert puts U+FFFD in the place of unseen characters and invalid bytes. CRLF becomes a line feed.
func Inert(text string) string {
	return Mask(strings.ReplaceAll(text, "\r\n", "\n"), Unseen)
}

// Prose is Inert for an answer or a transcript, which may be saved. It replaces only what steers, since Thai,
// Khmer and some flags are written with characters of no width.
func Prose(text string) string {
	return Mask(strings.ReplaceAll(text, "\r\n", "\n"), Steers)
}

// InertLine is Inert for what must stay on one line: it replaces line breaks too.
func InertLine(text string) string {
	return Mask(text, func(r rune) bool { return r == '\n' || Unseen(r) })
}

// Mask puts U+FFFD in the place of invalid bytes and of the characters that unwanted picks.
func Mask(text string, unwanted func(rune) bool) string {
	return strings.Map(func(r rune) rune {
		if unwanted(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Words gives a text's words on one line, with one space for each run of spaces and unseen characters.
func Words(text string) string {
	between := func(r rune) bool { return unicode.IsSpace(r) || Unseen(r) }
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), between), " ")
}

// Quote loses nothing: it gives printable text as it is, and any other as a Go string literal.
func Quote(text string) string {
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// Clip gives at most size bytes of a text, and then a mark if there was more.
func Clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return text[:RuneStart(text, size)] + "…"
}

// RuneStart moves an index back to the start of its character.
func RuneStart[T string | []byte](text T, i int) int {
	for back := 0; back < utf8.UTFMax && i-back >= 0 && i < len(text); back++ {
		if utf8.RuneStart(text[i-back]) {
			return i - back
		}
	}
	return i
}

// Bare reports whether every shell takes a word as it is, without quotes.
func Bare(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:+", r)
	})
}
