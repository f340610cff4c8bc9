// Package text is styled text, measured and wrapped in terminal cells.
package text

import (
	"slices"
	"strings"
)

// Colour is a role. The terminal's own palette gives it a look.
type Colour uint8

// The colours.
const (
	Default Colour = iota
	Muted
	Accent
	Green
	Red
	Yellow
	Blue
	Magenta
)

// Tint is a background. Where the terminal's own is not known there are none, so a tint never carries meaning alone.
type Tint uint8

// The tints.
const (
	Clear Tint = iota
	Band
	Added
	AddedWord
	Removed
	RemovedWord
)

// Style is how a Span looks.
type Style struct {
	Colour                                   Colour
	Tint                                     Tint
	Bold, Italic, Underline, Strike, Reverse bool
	// Ink is black on white whatever the theme, for a code that a camera reads.
	Ink bool
}

// Span is text in one style. Make it with Style.Of or Colour.Of, so that it holds no control characters.
type Span struct {
	Text  string
	Style Style
}

// Of gives s in this style, on one line.
func (style Style) Of(s string) Span { return Span{Clean(s), style} }

// Of gives s in this colour, on one line.
func (c Colour) Of(s string) Span { return Style{Colour: c}.Of(s) }

// Bold gives s in this colour and in bold, on one line.
func (c Colour) Bold(s string) Span { return Style{Colour: c, Bold: true}.Of(s) }

// Line is one line of output. If it is wider than the screen, the terminal wraps it.
type Line struct {
	Spans []Span
	// Fill tints the line from edge to edge.
	Fill Tint
}

// Row makes a line.
func Row(spans ...Span) Line { return Line{Spans: spans} }

// String gives the line without its styles.
func (l Line) String() string {
	var all strings.Builder
	for _, span := range l.Spans {
		all.WriteString(span.Text)
	}
	return all.String()
}

// Width counts the line's cells.
func (l Line) Width() (cells int) {
	for _, span := range l.Spans {
		cells += Width(span.Text)
	}
	return cells
}

// After gives the line with a prefix.
func (l Line) After(prefix ...Span) Line { return Line{slices.Concat(prefix, l.Spans), l.Fill} }

// With gives the line with more at its end.
func (l Line) With(more ...Span) Line { return Line{slices.Concat(l.Spans, more), l.Fill} }

// Slice gives the part between two byte offsets of String.
func (l Line) Slice(from, to int) Line {
	part := Line{Fill: l.Fill}
	for _, span := range l.Spans {
		if start, end := max(from, 0), min(to, len(span.Text)); start < end {
			part.Spans = append(part.Spans, Span{span.Text[start:end], span.Style})
		}
		if from, to = from-len(span.Text), to-len(span.Text); to <= 0 {
			break
		}
	}
	return part
}

// Restyle changes the part between two byte offsets of String.
func (l Line) Restyle(from, to int, change func(*Style)) Line {
	middle := l.Slice(from, to).Spans
	for i := range middle {
		change(&middle[i].Style)
	}
	return Line{slices.Concat(l.Slice(0, from).Spans, middle, l.Slice(to, len(l.String())).Spans), l.Fill}
}

// Pad adds spaces up to a width.
func (l Line) Pad(width int) Line { return l.With(Spaces(width - l.Width())) }

// Spaces is n spaces, or none if n is negative.
func Spaces(n int) Span { return Span{Text: strings.Repeat(" ", max(n, 0))} }

// Lines splits s at its line ends. A last line end opens no further line.
func Lines(s string, style Style) (lines []Line) {
	for line := range strings.Lines(s) {
		lines = append(lines, Row(style.Of(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))))
	}
	return lines
}

// Filled tints each line, in place.
func Filled(lines []Line, fill Tint) []Line {
	for i := range lines {
		lines[i].Fill = fill
	}
	return lines
}
