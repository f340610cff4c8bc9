package domain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// MaxIndex is the most bytes of an index.
const MaxIndex = 6000

func (n Note) entry() string {
	kind := n.Type
	if n.Global {
		kind += ", global"
	}
	return fmt.Sprintf("- [[%s]] (%s) %s\n", n.Name, kind, n.Description)
}

// Index lists notes, one to a line and in at most budget bytes. What is known of the user comes first.
func Index(notes []Note, budget int) string {
	const more = "- and %d more, which a search finds\n"
	rank := func(n Note) uint { return uint(slices.Index(types[:], n.Type)) } // an unknown type comes last
	sorted := slices.SortedStableFunc(slices.Values(notes), func(a, b Note) int { return cmp.Compare(rank(a), rank(b)) })
	var text strings.Builder
	for i, note := range sorted {
		if text.Len()+len(note.entry()) > budget-len(more)-2 {
			fmt.Fprintf(&text, more, len(sorted)-i)
			break
		}
		text.WriteString(note.entry())
	}
	return text.String()
}

// Search keeps the notes that hold any word of a query, those with the most words first.
func Search(notes []Note, query string) []Note {
	words := strings.Split(Slug(query), "-")
	byHits := make([][]Note, len(words)+1)
	for _, n := range notes {
		text, hits := strings.ToLower(n.entry()+n.Body), 0
		for _, word := range words {
			if strings.Contains(text, word) {
				hits++
			}
		}
		byHits[hits] = append(byHits[hits], n)
	}
	slices.Reverse(byHits)
	return slices.Concat(byHits[:len(words)]...)
}

// Show gives a note whole, with where it came from and the notes that are linked with it either way.
func Show(note Note, all []Note) string {
	text := strings.TrimSpace(strings.TrimPrefix(note.entry(), "- ")+"\n"+note.Body) + "\n"
	if len(note.Threads) > 0 {
		text += "\nFrom thread " + strings.Join(note.Threads, ", ") + "\n"
	}
	links := note.Links()
	linked := slices.DeleteFunc(slices.Clone(all), func(other Note) bool {
		return other.Name == note.Name || !slices.Contains(links, Slug(other.Name)) && !slices.Contains(other.Links(), Slug(note.Name))
	})
	if len(linked) > 0 {
		text += "\nLinked notes:\n" + Index(linked, MaxIndex)
	}
	return text
}

// Named shows the notes of a name: the project's, the global one, or both.
func Named(notes []Note, name string) string {
	var shown []string
	for _, note := range notes {
		if Slug(note.Name) == Slug(name) {
			shown = append(shown, Show(note, notes))
		}
	}
	return strings.Join(shown, "\n")
}
