package markdown

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	gfm "github.com/yuin/goldmark/v2/extension/ast"

	"github.com/lintel/lintel/modules/tui/domain/text"
)

const (
	gutter          = 2
	narrowestColumn = 12
)

func (p *page) table(table *gfm.Table) []text.Line {
	var rows [][]text.Line
	var right []bool
	_ = ast.Walk(table, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // the walker gives no error
		cell, ok := node.(*gfm.TableCell)
		if !ok || !entering {
			return ast.WalkContinue, nil
		}
		if cell.PreviousSibling() == nil {
			rows = append(rows, nil)
		}
		if len(rows) == 1 {
			right = append(right, cell.Alignment == gfm.AlignRight)
		}
		rows[len(rows)-1] = append(rows[len(rows)-1], p.inline(cell, text.Style{Bold: len(rows) == 1})[0])
		return ast.WalkSkipChildren, nil
	})
	return Table(rows, right, p.room())
}

// Table lays out rows of cells under the first, which has the headings. right has an entry for each
// column. Where the columns do not fit, each row becomes a list of its cells.
func Table(rows [][]text.Line, right []bool, width int) (lines []text.Line) {
	widths := make([]int, len(right))
	for i, row := range rows {
		rows[i] = append(row, make([]text.Line, max(len(right)-len(row), 0))...)[:len(right)]
		for column, cell := range rows[i] {
			widths[column] = max(widths[column], min(cell.Width(), width), 1)
		}
	}
	excess := gutter*(len(widths)-1) - width
	for _, w := range widths {
		excess += w
	}
	for ; excess > 0; excess-- {
		widest := slices.Index(widths, slices.Max(widths))
		if widths[widest]--; widths[widest] < narrowestColumn {
			return records(rows, width)
		}
	}
	for i, row := range rows {
		lines = append(lines, sideBySide(row, widths, right)...)
		if i == 0 {
			var rule []text.Line
			for _, w := range widths {
				rule = append(rule, text.Row(text.Muted.Of(strings.Repeat("─", w))))
			}
			lines = append(lines, sideBySide(rule, widths, right)...)
		}
	}
	return lines
}

func sideBySide(cells []text.Line, widths []int, right []bool) (lines []text.Line) {
	left := 0
	for column, cell := range cells {
		for i, row := range cell.Wrap(widths[column]) {
			if i == len(lines) {
				lines = append(lines, text.Line{})
			}
			start := left
			if right[column] {
				start += widths[column] - row.Width()
			}
			lines[i] = lines[i].Pad(start).With(row.Spans...)
		}
		left += widths[column] + gutter
	}
	return lines
}

func records(rows [][]text.Line, width int) (lines []text.Line) {
	if len(rows) == 1 {
		return text.Hang(rows[0], width)
	}
	for i, row := range rows[1:] {
		if i > 0 {
			lines = append(lines, text.Line{})
		}
		for column, cell := range row {
			lines = append(lines, cell.After(text.Muted.Of(rows[0][column].String()+": ")).Wrap(width)...)
		}
	}
	return lines
}
