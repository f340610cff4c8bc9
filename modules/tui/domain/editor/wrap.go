package editor

import (
	"slices"
	"unicode/utf8"

	"github.com/lintel/lintel/modules/tui/domain/text"
)

// cell is a place for the caret: a character, an attachment or the end of a line.
type cell struct {
	at, width int
	span      text.Span
}

// View gives at most height rows around the caret, and the caret's row and column among them.
func (e *Editor) View(width, height int) (lines []text.Line, y, x int) {
	height = max(height, 1)
	rows, y, x := e.layout(width, height)
	top := max(min(y-height/2, len(rows)-height), 0)
	for _, row := range rows[top:min(top+height, len(rows))] {
		var line text.Line
		for _, c := range row {
			line.Spans = append(line.Spans, c.span)
		}
		lines = append(lines, line)
	}
	return lines, y - top, x
}

// layout wraps the caret's line and those up to around lines from it.
func (e *Editor) layout(width, around int) (rows [][]cell, y, x int) {
	from, to := e.lineStart(e.caret), e.lineEnd(e.caret)
	for range around {
		from, to = e.lineStart(max(from-1, 0)), e.lineEnd(min(to+1, len(e.text)))
	}
	for from <= to {
		end := e.lineEnd(from)
		rows, from = append(rows, wrap(e.cells(from, end), max(width, 1))...), end+1
	}
	for i, row := range rows {
		column := 0
		for _, c := range row {
			if c.at <= e.caret {
				y, x = i, column
			}
			column += c.width
		}
	}
	return rows, y, x
}

func (e *Editor) cells(from, to int) []cell {
	cells := make([]cell, 0, to-from+1)
	for from < to {
		size, _ := text.First(e.text[from:to])
		span := text.Default.Of(e.text[from : from+size])
		if r, _ := utf8.DecodeRuneInString(span.Text); r >= utf8.RuneSelf && e.Label != nil && e.Label(r) != "" {
			span = text.Accent.Of(e.Label(r))
		}
		cells, from = append(cells, cell{from, text.Width(span.Text), span}), from+size
	}
	return append(cells, cell{at: to, width: 1})
}

// wrap breaks after spaces where it can.
func wrap(cells []cell, width int) (rows [][]cell) {
	start, used := 0, 0
	for i := 0; i < len(cells); i++ {
		if used += cells[i].width; used <= width || i == start {
			continue
		}
		end := i
		for j, c := range slices.Backward(cells[start:i]) {
			if c.span.Text == " " && cells[i].width == 1 {
				end = start + j + 1
				break
			}
		}
		rows, start, used, i = append(rows, cells[start:end]), end, 0, end-1
	}
	return append(rows, cells[start:])
}
