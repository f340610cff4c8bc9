package app

import (
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
)

// headers tells a generator's "Code generated" headers from those that a turn has put on its own code, where
// they would lift the caps on lines.
type headers struct {
	// edited holds the files that tools have written, and whether a person then approved of their header.
	edited map[string]bool
	// spelled says that a command held the header's words, so it may have put them in any file.
	spelled bool
}

func (h *headers) ran(command string) {
	h.spelled = h.spelled || strings.Contains(command, "Code generated") && strings.Contains(command, "DO NOT EDIT")
}

func (h *headers) wrote(overlay archcheck.Overlay, evasions []string) {
	for name := range overlay {
		h.edited[name] = h.edited[name] || slices.ContainsFunc(evasions, func(evasion string) bool { return strings.HasPrefix(evasion, name+" ") })
	}
}

// unapproved returns the violations that such headers hide, unless a person allows them. A file that a program
// has newly made is taken at its word.
func (h *headers) unapproved(before, after archcheck.Report, allow func(question string) bool) (left []protocol.Violation) {
	for _, v := range archcheck.Worse(before.Violations, after.Exempt) {
		generated, existed := before.Generated[v.File]
		if approved, edited := h.edited[v.File]; generated || approved || !existed && !edited && !h.spelled {
			continue
		}
		if h.edited[v.File] = allow("Without approval, " + v.File + ` escapes the cap on lines by a "Code generated" header. Keep the header?`); !h.edited[v.File] {
			v.Fix = `remove the "Code generated" header, which nobody has approved, and ` + v.Fix
			left = append(left, v)
		}
	}
	return left
}
