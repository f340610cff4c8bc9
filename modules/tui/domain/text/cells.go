package text

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

const tab = "    "

// Clean makes s safe to print on one line. Control characters, and those that reorder or hide text, become visible.
func Clean(s string) string {
	if plain(s) {
		return s
	}
	var safe strings.Builder
	for _, r := range s {
		switch {
		case r == '\t':
			safe.WriteString(tab)
		case r < ' ', r == 0x7f:
			safe.WriteString("^" + string(r^0x40))
		case unseen(r):
			fmt.Fprintf(&safe, "<U+%04X>", r)
		default:
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// unseen leaves out the joiners, which are part of some scripts and of emoji.
func unseen(r rune) bool {
	return r >= 0x80 && r <= 0x9f || r == 0xad || r == 0x61c || r == 0x200b || r == 0x200e || r == 0x200f ||
		r >= 0x2028 && r <= 0x202e || r >= 0x2060 && r <= 0x2069 || r == 0xfeff || r >= 0xe0000 && r <= 0xe007f
}

func plain(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}

// Width counts the cells of clean text.
func Width(s string) int {
	if plain(s) {
		return len(s)
	}
	return uniseg.StringWidth(s)
}

// First gives the bytes and the cells of the first character of s as a reader sees it.
func First(s string) (size, cells int) {
	if s != "" && s[0] < utf8.RuneSelf && (len(s) == 1 || s[1] < utf8.RuneSelf) {
		return 1, 1
	}
	cluster, _, cells, _ := uniseg.FirstGraphemeClusterInString(s, -1)
	return len(cluster), cells
}

// fitting gives the bytes of the longest start of s that fits a width.
func fitting(s string, width int) (end int) {
	for end < len(s) {
		size, cells := First(s[end:])
		if width -= cells; width < 0 {
			break
		}
		end += size
	}
	return end
}

// Clip shortens a line to a width, and marks the cut.
func (l Line) Clip(width int) Line {
	all := l.String()
	if fitting(all, width) == len(all) {
		return l
	}
	if width < 1 {
		return Line{Fill: l.Fill}
	}
	return l.Slice(0, fitting(all, width-1)).With(Muted.Of("…"))
}

// OneLine joins the words of s by single spaces.
func OneLine(s string) string { return strings.Join(strings.Fields(s), " ") }
