package show

import (
	"strings"

	"rsc.io/qr"

	"github.com/lintel/lintel/modules/tui/domain/text"
)

// QR draws a link for a camera, two modules to a cell, or gives nothing if that does not fit.
func (l Look) QR(link string, height int) (lines []text.Line) {
	code, err := qr.Encode(link, qr.L)
	if err != nil {
		return nil
	}
	// The standard asks for a border of four modules. Cameras make do with less.
	border := min(4, (min(l.Width, 2*height)-code.Size)/2)
	if border < 1 {
		return nil
	}
	blocks := map[[2]bool]string{{false, false}: " ", {true, false}: "▀", {false, true}: "▄", {true, true}: "█"}
	for y := -border; y < code.Size+border; y += 2 {
		var row strings.Builder
		for x := -border; x < code.Size+border; x++ {
			row.WriteString(blocks[[2]bool{code.Black(x, y), code.Black(x, y+1)}])
		}
		lines = append(lines, text.Row(text.Style{Ink: true}.Of(row.String())))
	}
	return lines
}
