package editor

import (
	"slices"
	"strings"
)

// History is what was sent before, the oldest first, and a place in it. The zero value is empty.
type History struct {
	entries []string
	// back counts the steps from the draft, which is kept meanwhile.
	back  int
	draft string
}

// Prepend adds older entries.
func (h *History) Prepend(older []string) {
	h.entries = slices.Compact(slices.Concat(older, h.entries))
}

// Add appends an entry, and goes back to the end.
func (h *History) Add(entry string) {
	if h.back = 0; len(h.entries) == 0 || h.entries[len(h.entries)-1] != entry {
		h.entries = append(h.entries, entry)
	}
}

// Step goes further back by a number of entries, which may be negative, and gives the text to show in place of now.
func (h *History) Step(by int, now string) (entry string, ok bool) {
	to := h.back + by
	if to < 0 || to > len(h.entries) {
		return "", false
	}
	if h.back == 0 {
		h.draft = now
	}
	if h.back = to; to == 0 {
		return h.draft, true
	}
	return h.entries[len(h.entries)-to], true
}

// Search gives the different entries that hold query, whatever its case, the newest first.
func (h *History) Search(query string) (found []string) {
	query = strings.ToLower(query)
	seen := map[string]bool{}
	for _, entry := range slices.Backward(h.entries) {
		if !seen[entry] && strings.Contains(strings.ToLower(entry), query) {
			seen[entry], found = true, append(found, entry)
		}
	}
	return found
}
