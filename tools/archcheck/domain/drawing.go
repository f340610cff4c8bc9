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
	boxGap    = 26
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
		d.Arrows = append(d.Arrows, Arrow{e, d.route(from, to), implied})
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

// route leaves and enters each box on the side toward the other, and passes the rows between through their gaps.
func (d *Drawing) route(from, to *Box) string {
	toward := func(b, other *Box) int {
		return b.Middle() + max(-b.Width/4, min(b.Width/4, (other.Middle()-b.Middle())/8))
	}
	x, goal, step, near, far := toward(from, to), toward(to, from), rowPitch, 0, boxHeight
	if to.Y < from.Y {
		x, goal, step, near, far = x+10, goal+10, -rowPitch, boxHeight, 0
	}
	path := fmt.Sprintf("M%d %d", x, from.Y+far)
	bend := func(next, row int) {
		middle := row - step/2 + boxHeight/2
		path += fmt.Sprintf("C%d %d %d %[2]d %[3]d %[4]d", x, middle, next, row+near)
		x = next
	}
	lane := 5 + len(d.Arrows)%4*5 // keeps arrows in one gap apart
	for row := from.Y + step; (to.Y-row)*step > 0; row += step {
		next := x + (goal-x)/(1+(to.Y-row)/step)
		for _, b := range d.Boxes {
			if b.Y == row && next > b.X-boxGap/2 && next <= b.X+b.Width+boxGap/2 {
				if next < b.Middle() {
					next = b.X - lane
				} else {
					next = b.X + b.Width + lane
				}
				break
			}
		}
		bend(next, row)
		path += fmt.Sprintf("V%d", row+far)
	}
	bend(goal, to.Y)
	return path
}
