package domain_test

import (
	"testing"
	"unicode/utf8"

	memory "github.com/lintel/lintel/modules/memory/contract"
	"github.com/lintel/lintel/modules/memory/domain"
)

// A note reads back as it was saved.
func FuzzNote(f *testing.F) {
	f.Add(`? it's: "so" \ #`, "---\ntype: [a\n---\n[[b]]")
	f.Fuzz(func(t *testing.T, description, body string) {
		_, _ = domain.Parse(memory.File{Name: "n", Text: body})
		note, err := domain.NewNote(domain.Draft{Name: "n", Type: "user", Description: description, Body: body}, "t")
		if err != nil || !utf8.ValidString(description) {
			return
		}
		if back, err := domain.Parse(note.File()); err != nil || back.Draft != note.Draft {
			t.Errorf("%+v reads back as %+v, %v", note, back, err)
		}
	})
}
