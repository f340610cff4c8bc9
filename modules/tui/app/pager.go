package app

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lintel/lintel/modules/tui/domain/editor"
	"github.com/lintel/lintel/modules/tui/domain/keys"
	"github.com/lintel/lintel/modules/tui/domain/show"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// block is a part of a pager. It is rendered only when it comes into view or is searched.
type block struct {
	render func(show.Look) []text.Line
	// landmark says that [ and ] stop here.
	landmark bool
	rows     []text.Line
	// searched is the text of those rows in lower case, one a line.
	searched string
}

// spot is a row of a block.
type spot struct{ block, row int }

// pager is a full view of a long text.
type pager struct {
	title, landmark string
	blocks          []block
	// whole is Look.Whole, which the user can switch if folds is set.
	whole, folds bool
	look         show.Look
	top, found   spot
	height       int

	query           editor.Editor
	typing, missing bool
}

func (p *pager) fullScreen() bool { return true }

func (p *pager) rows(i int) []text.Line {
	b := &p.blocks[i]
	if b.rows == nil {
		b.rows = b.layOut(p.look)
	}
	return b.rows
}

func (b *block) layOut(look show.Look) []text.Line {
	return append([]text.Line{{}}, text.BreakAll(b.render(look), look.Width)...)
}

// holds looks into a block without colouring it or keeping its rows.
func (p *pager) holds(i int, query string) bool {
	b, look := &p.blocks[i], p.look
	if look.Plain = true; b.searched == "" {
		var all strings.Builder
		for _, row := range b.layOut(look) {
			for _, span := range row.Spans {
				all.WriteString(span.Text)
			}
			all.WriteByte('\n')
		}
		b.searched = lower(all.String())
	}
	return strings.Contains(b.searched, query)
}

// step gives the spot n rows on, or as far as the text goes.
func (p *pager) step(at spot, n int) spot {
	for at.row += n; at.row < 0 && at.block > 0; at.row += len(p.rows(at.block)) {
		at.block--
	}
	for ; at.block < len(p.blocks)-1 && at.row >= len(p.rows(at.block)); at.block++ {
		at.row -= len(p.rows(at.block))
	}
	return spot{at.block, max(min(at.row, len(p.rows(at.block))-1), 0)}
}

func (p *pager) end() spot { return spot{len(p.blocks) - 1, 1 << 30} }

// atEnd reports whether the last row is in view, as it is taken to be before the first drawing.
func (p *pager) atEnd() bool {
	return p.height == 0 || p.step(p.step(p.top, 0), p.height-1) == p.step(p.end(), 0)
}

func (p *pager) press(key keys.Key) bool {
	if p.height == 0 {
		return dismisses(key)
	}
	p.missing = false
	if p.typing {
		switch {
		case dismisses(key):
			p.typing = false
			p.query.Set("")
		case confirms(key):
			// A search must not miss what is folded away.
			p.unfold(p.whole || p.folds)
			p.typing, p.found = false, p.top
			p.find(1)
		default:
			p.query.Press(key, 1<<20)
		}
		return false
	}
	is := func(action keys.Action, texts string) bool {
		return action != "" && key.Action == action || len(key.Text) == 1 && strings.Contains(texts, key.Text)
	}
	switch {
	case dismisses(key), is(keys.Transcript, "q"):
		return true
	case is(keys.Up, "k"):
		p.top = p.step(p.top, -1)
	case is(keys.Down, "j"), confirms(key):
		p.top = p.step(p.top, 1)
	case is(keys.PageUp, "b"):
		p.top = p.step(p.top, -p.height)
	case is(keys.PageDown, " f"):
		p.top = p.step(p.top, p.height)
	case is(keys.LineStart, "g"):
		p.top = spot{}
	case is(keys.LineEnd, "G"):
		p.top = p.end()
	case is(keys.Left, "["):
		p.jump(-1)
	case is(keys.Right, "]"):
		p.jump(1)
	case is(keys.Open, "e") && p.folds:
		p.unfold(!p.whole)
	case is("", "/"):
		p.typing = true
		p.query.Set("")
	case is("", "n"):
		p.find(1)
	case is("", "N"):
		p.find(-1)
	}
	return false
}

func (p *pager) unfold(whole bool) {
	if whole != p.whole {
		p.whole, p.top.row = whole, 0
		p.restyle(p.look)
	}
}

// restyle forgets the rows if they would now look different.
func (p *pager) restyle(look show.Look) {
	if look.Whole = p.whole; look != p.look {
		p.look = look
		for i := range p.blocks {
			p.blocks[i].rows, p.blocks[i].searched = nil, ""
		}
	}
}

func (p *pager) jump(direction int) {
	for i := p.step(p.top, min(direction, 0)).block + max(direction, 0); i >= 0 && i < len(p.blocks); i += direction {
		if p.blocks[i].landmark {
			p.top = spot{block: i}
			return
		}
	}
}

// find goes to the next row that holds the query, round the ends of the text.
func (p *pager) find(direction int) {
	if p.query.Text() == "" {
		return
	}
	start, query, n := p.step(p.found, 0), lower(p.query.Text()), len(p.blocks)
	for passed := range n + 1 {
		i := (start.block + n + passed*direction) % n
		if !p.holds(i, query) {
			continue
		}
		rows := p.rows(i)
		row := map[int]int{1: 0, -1: len(rows) - 1}[direction]
		if passed == 0 {
			row = start.row + direction
		}
		for ; row >= 0 && row < len(rows); row += direction {
			if len(p.matches(rows[row])) > 0 {
				p.found = spot{i, row}
				p.top = p.step(p.found, -p.height/3)
				return
			}
		}
	}
	p.missing = true
}

// lower keeps every offset.
func lower(s string) string {
	return strings.Map(func(r rune) rune {
		if small := unicode.ToLower(r); utf8.RuneLen(small) == utf8.RuneLen(r) {
			return small
		}
		return r
	}, s)
}

// matches gives the offsets of the query in a row, whatever its case.
func (p *pager) matches(row text.Line) (offsets []int) {
	all, query := lower(row.String()), lower(p.query.Text())
	for from := 0; query != ""; from += len(query) {
		skip := strings.Index(all[from:], query)
		if skip < 0 {
			break
		}
		from += skip
		offsets = append(offsets, from)
	}
	return offsets
}

func (p *pager) draw(look show.Look, height int) ([]text.Line, *Point) {
	p.restyle(look)
	foot, caret := p.foot(look, height)
	p.height = max(height-1-len(foot), 1)
	last := p.step(p.step(p.top, 0), p.height-1)
	p.top = p.step(last, 1-p.height)

	var body []text.Line
	for at := p.top; ; at = p.step(at, 1) {
		row := p.rows(at.block)[at.row]
		for _, offset := range p.matches(row) {
			row = row.Restyle(offset, offset+len(p.query.Text()), func(s *text.Style) { *s = text.Style{Colour: text.Yellow, Reverse: true, Bold: at == p.found} })
		}
		if body = append(body, row); at == last {
			break
		}
	}
	place := fmt.Sprintf("%d%%", 100*(last.block*len(p.rows(last.block))+last.row+1)/(len(p.blocks)*len(p.rows(last.block))))
	title := text.Row(text.Spaces(2), text.Default.Bold(p.title)).Clip(look.Width - 6).Pad(look.Width - len(place)).With(text.Muted.Of(place))
	return framed(title, body, slices.Clone(foot), height), caret
}

func (p *pager) foot(look show.Look, height int) ([]text.Line, *Point) {
	fold := map[bool]string{false: "e expand", true: "e fold"}[p.whole]
	if !p.folds {
		fold = ""
	}
	jump := "[ ] " + p.landmark
	if p.landmark == "" {
		jump = ""
	}
	switch {
	case p.typing:
		rows, _, x := p.query.View(look.Width-4, 1)
		return []text.Line{rows[0].After(text.Accent.Of("  / "))}, &Point{x + 4, height - 1}
	case p.missing:
		return look.Hints(text.Yellow.Of("Not found: " + p.query.Text())), nil
	case p.query.Text() != "":
		return hints(look, "n next", "N previous", "/ search", fold, "q close"), nil
	}
	return hints(look, "↑↓ scroll", jump, "/ search", fold, "q close"), nil
}
