package app

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lintel/lintel/contracts/protocol"
	patch "github.com/lintel/lintel/modules/patch/contract"
	archcheck "github.com/lintel/lintel/tools/archcheck/contract"
)

// headers tells a generator's "Code generated" headers from those that a thread has put on its own code, where
// they would lift the caps on lines.
type headers struct {
	// own holds true for a file whose header would be the model's, and false once a person has approved of it.
	own map[string]bool
	// spelled says that the model has written the header's words, in a command or in a file of any kind. From there
	// they may reach any other file.
	spelled bool
}

func spellings(text []byte) int {
	return min(bytes.Count(text, []byte("Code generated")), bytes.Count(text, []byte("DO NOT EDIT")))
}

func (h *headers) ran(command string) { h.spelled = h.spelled || spellings([]byte(command)) > 0 }

func (h *headers) edited(plan patch.Plan) {
	for _, change := range plan.Changes {
		had := 0
		if change.Before != nil {
			had = spellings(change.Before.Data)
		}
		if change.After == nil {
			continue
		}
		h.spelled = h.spelled || spellings(change.After.Data) > had
		if had == 0 {
			h.suspect(change.Path)
		}
	}
}

func (h *headers) suspect(path string) {
	if _, known := h.own[path]; !known {
		h.own[path] = true
	}
}

// approve notes the files of an edit whose evasions a person has allowed.
func (h *headers) approve(root string, overlay archcheck.Overlay, evasions []string) {
	for name := range overlay {
		if slices.ContainsFunc(evasions, func(evasion string) bool { return strings.HasPrefix(evasion, name+" ") }) {
			h.own[filepath.Join(root, name)] = false
		}
	}
}

// unapproved returns the violations that such headers hide, unless a person allows them. A file that a program
// has newly made is taken at its word.
func (h *headers) unapproved(root string, before, after archcheck.Report, allow func(question string) bool) (left []protocol.Violation) {
	for name, generated := range after.Generated {
		if was, existed := before.Generated[name]; generated && !was && (existed || h.spelled) {
			h.suspect(filepath.Join(root, name))
		}
	}
	for _, v := range archcheck.Worse(slices.Concat(before.Violations, before.Exempt), after.Exempt) {
		path := filepath.Join(root, v.File)
		if !h.own[path] {
			continue
		}
		if h.own[path] = !allow("Without approval, " + v.File + ` escapes the cap on lines by a "Code generated" header. Keep the header?`); h.own[path] {
			v.Fix = `remove the "Code generated" header, which nobody has approved, and ` + v.Fix
			left = append(left, v)
		}
	}
	return left
}
