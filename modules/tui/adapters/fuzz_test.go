package adapters

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/lintel/lintel/modules/tui/app"
)

// A paste arrives whole and as no keys, whatever was typed before it and however the terminal's bytes are split.
func FuzzKeyboard(f *testing.F) {
	f.Add("a\x1b[1;5C\x1b]11;rgb:00/00/00\x07\x1b[13;2u世", "one\r\ntwo\x1b[A\x03", uint8(2))
	f.Fuzz(func(t *testing.T, typed, pasted string, piece uint8) {
		if strings.Contains(typed, pasteStart) || strings.Contains(pasted, pasteEnd) || !utf8.ValidString(pasted) || len(typed) > 500 {
			return
		}
		k := newKeyboard()
		k.scan([]byte(typed + pasteStart[:2]))
		for part := range slices.Chunk([]byte(pasteStart[2:]+pasted+pasteEnd), 1+int(piece)) {
			k.scan(part)
		}
		k.end()
		var last app.Paste
		found := false
		for input := range k.input {
			if paste, ok := input.(app.Paste); ok {
				last, found = paste, true
			}
		}
		if !found || string(last) != strings.ReplaceAll(strings.ReplaceAll(pasted, "\r\n", "\n"), "\r", "\n") {
			t.Errorf("the paste is %q", last)
		}
	})
}
