// Package domain parses patches, finds where edits belong in a text, and compares texts.
package domain

// Verb is what a section does to its file. Its value is the letter that a summary shows.
type Verb byte

// The verbs of the patch format.
const (
	Add    Verb = 'A'
	Update Verb = 'M'
	Delete Verb = 'D'
)

// Section is the part of a patch that concerns one file.
type Section struct {
	Verb    Verb
	Path    string
	MoveTo  string
	Content []byte // of an added file
	Hunks   []Hunk
}

// Hunk is a run of kept, removed and added lines, with the hints that say where it belongs.
type Hunk struct {
	lines   []line
	anchors []string // outermost first
	header  *header
	atEnd   bool
	// oldOpen and newOpen record "\ No newline at end of file" for each side.
	oldOpen, newOpen bool
}

// header is what the "@@ -start,count +start,count @@ heading" of a unified diff says of the old file.
type header struct {
	start, count int
	heading      string
}

type line struct {
	op   byte // kept, removed or added
	text string
}

const (
	kept    = ' '
	removed = '-'
	added   = '+'
)

// old returns the lines that the file must hold.
func (h *Hunk) old() []string {
	var old []string
	for _, l := range h.lines {
		if l.op != added {
			old = append(old, l.text)
		}
	}
	return old
}

// shape locates a hunk's changes among its old lines: they lie in [from, to) of size lines.
type shape struct {
	from, to, size int
	changes        bool
}

func (h *Hunk) shape() shape {
	var s shape
	for _, l := range h.lines {
		if l.op != kept && !s.changes {
			s.from, s.changes = s.size, true
		}
		if l.op != added {
			s.size++
		}
		if l.op != kept {
			s.to = s.size
		}
	}
	return s
}
