package domain_test

import (
	"testing"

	"github.com/lintel/lintel/modules/plugins/domain"
)

func TestWhatALocationMeans(t *testing.T) {
	for typed, want := range map[string]struct{ entry, host string }{
		"git@example.com:a/b.git":         {"", "example.com"},
		"kit@git@example.com:a/b.git":     {"kit", "example.com"},
		"https://me@example.com/a.git":    {"", "example.com"},
		"kit@https://example.com:8/a.git": {"kit", "example.com:8"},
		"kit@file:///a":                   {"kit", ""},
		`kit@C:\market`:                   {"kit", ""},
		"./kit@2":                         {"", ""},
	} {
		entry, location, ok := domain.SplitEntry(typed)
		if !ok {
			entry, location = "", typed
		}
		if host := (domain.Source{Location: location}).Host(); entry != want.entry || host != want.host {
			t.Errorf("%s: got %q at %q, want %v", typed, entry, host, want)
		}
	}
}
