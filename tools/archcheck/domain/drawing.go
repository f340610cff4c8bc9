package domain

import (
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/lintel/lintel/contracts/protocol"
)

// Drawing is the module graph laid out in rows, with importers above what they import.
type Drawing struct {
	Width, Height int
	Boxes         []*Box
	Arrows        []Arrow
}

// Box is a module; X and Y are its top left corner.
type Box struct {
	protocol.ArchitectureModule
	X, Y, Width int

	rank             int
	imports, sources []*Box
}

// Middle is the X of the box's centre.
func (b *Box) Middle() int { return b.X + b.Width/2 }

// Arrow is an edge with its SVG path. It is Implied if a longer chain of imports has the same ends.
type Arrow struct {
	protocol.ModuleEdge
	Path    string
	Implied bool
}

const (
	boxHeight = 32
	rowPitch  = 84
	boxGap    = 20
	rowWidth  = 1040
)

// Draw lays out the graph.
func Draw(a protocol.Architecture) Drawing {
	var d Drawing
	boxes := map[string]*Box{}
	for _, m := range a.Modules {
		boxes[m.ID] = &Box{ArchitectureModule: m, Width: 28 + 8*utf8.RuneCountInString(m.ID)}
		d.Boxes = append(d.Boxes, boxes[m.ID])
	}
	// The heaviest edges are placed first, so that in a circle it is the lightest that points upward.
	for _, e := range slices.SortedStableFunc(slices.Values(a.Edges), func(x, y protocol.ModuleEdge) int { return cmp.Compare(y.Files, x.Files) }) {
		if from, to := boxes[e.From], boxes[e.To]; !to.reaches(from, map[*Box]bool{}) {
			from.imports, to.sources = append(from.imports, to), append(to.sources, from)
			from.raise(to.rank + 1)
		}
	}
	d.place()
	for _, e := range a.Edges {
		from, to, seen := boxes[e.From], boxes[e.To], map[*Box]bool{}
		implied := slices.ContainsFunc(from.imports, func(via *Box) bool { return via != to && via.reaches(to, seen) })
		d.Arrows = append(d.Arrows, Arrow{e, curve(from, to), implied})
	}
	return d
}

func (b *Box) reaches(goal *Box, seen map[*Box]bool) bool {
	if b == goal || seen[b] {
		return b == goal
	}
	seen[b] = true
	return slices.ContainsFunc(b.imports, func(next *Box) bool { return next.reaches(goal, seen) })
}

func (b *Box) raise(rank int) {
	if rank > b.rank {
		b.rank = rank
		for _, source := range b.sources {
			source.raise(rank + 1)
		}
	}
}

// place fills rows from the top, each box as near as it can be to those that import it.
func (d *Drawing) place() {
	ranks := map[int][]*Box{}
	for _, b := range d.Boxes {
		ranks[b.rank] = append(ranks[b.rank], b)
	}
	pull := func(b *Box) (sum int) {
		for _, source := range b.sources {
			sum += source.Middle()
		}
		return sum / max(1, len(b.sources))
	}
	y := boxGap
	for rank := len(ranks) - 1; rank >= 0; rank-- {
		rest := ranks[rank]
		slices.SortStableFunc(rest, func(a, b *Box) int { return cmp.Compare(pull(a), pull(b)) })
		for ; len(rest) > 0; y += rowPitch {
			n, width := 1, rest[0].Width
			for ; n < len(rest) && width+boxGap+rest[n].Width <= rowWidth; n++ {
				width += boxGap + rest[n].Width
			}
			x := -width / 2
			for _, b := range rest[:n] {
				b.X, b.Y, x = x, y, x+b.Width+boxGap
			}
			d.Width, d.Height, rest = max(d.Width, width+4*boxGap), y+boxHeight+boxGap, rest[n:]
		}
	}
	for _, b := range d.Boxes {
		b.X += d.Width / 2
	}
}

// curve leaves and enters each box on the side toward the other, so that arrows do not all meet in a point.
func curve(from, to *Box) string {
	toward := func(b, other *Box) int {
		return b.Middle() + max(-b.Width/3, min(b.Width/3, (other.Middle()-b.Middle())/8))
	}
	x1, x2, y1, y2, bend := toward(from, to), toward(to, from), from.Y+boxHeight, to.Y, rowPitch/3
	if to.Y < from.Y {
		x1, x2, y1, y2, bend = x1+10, x2+10, from.Y, to.Y+boxHeight, -bend
	}
	return fmt.Sprintf("M%d %dC%d %d %d %d %d %d", x1, y1, x1, y1+bend, x2, y2-bend, x2, y2)
}
