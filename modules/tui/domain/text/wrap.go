package text

import "strings"

// Wrap breaks prose between words. The first row follows the prefix, and the others are indented as far.
func (l Line) Wrap(width int, prefix ...Span) []Line { return l.hang(width, prefix, true) }

// Break is Wrap for code: it drops nothing, and breaks in a word rather than leave much of a row empty.
func (l Line) Break(width int, prefix ...Span) []Line { return l.hang(width, prefix, false) }

func (l Line) hang(width int, prefix []Span, words bool) (rows []Line) {
	l = l.With()
	indent := Row(prefix...).Width()
	room, all := max(width-indent, 1), l.String()
	for {
		end, next := breakAt(all, room, words)
		rows = append(rows, l.Slice(0, end).After(prefix...))
		if next == len(all) {
			return rows
		}
		l, all = l.drop(next), all[next:]
		if len(rows) == 1 && indent > 0 {
			prefix = []Span{Spaces(indent)}
		}
	}
}

// breakAt gives where a row ends and the next one starts. A row has at least one character.
func breakAt(s string, room int, words bool) (end, next int) {
	if end = fitting(s, room); end == 0 {
		end, _ = First(s)
	}
	if end == len(s) {
		return end, end
	}
	if !words {
		if after := strings.LastIndexAny(s[:end], " ,.([/") + 1; after > end*2/3 {
			end = after
		}
		return end, end
	}
	// Scripts of wide characters have no spaces, and may break anywhere.
	_, cells := First(s[end:])
	if space := strings.LastIndexByte(s[:end+1], ' '); cells < 2 && space > 0 && strings.TrimLeft(s[:space], " ") != "" {
		end = space
	} else if after := strings.LastIndexAny(s[:end], "/-_") + 1; cells < 2 && after > end/3 {
		end = after // a path or an id that no row holds
	}
	return len(strings.TrimRight(s[:end], " ")), len(s) - len(strings.TrimLeft(s[end:], " "))
}

// drop takes n bytes off the start, in time that does not depend on what is left. It reuses the
// spans, which hang has made its own.
func (l Line) drop(n int) Line {
	for n >= len(l.Spans[0].Text) {
		n, l.Spans = n-len(l.Spans[0].Text), l.Spans[1:]
	}
	l.Spans[0].Text = l.Spans[0].Text[n:]
	return l
}

// Hang wraps each line of prose, the first after the prefix and the others indented as far.
func Hang(lines []Line, width int, prefix ...Span) (rows []Line) {
	for _, line := range lines {
		rows = append(rows, line.Wrap(width, prefix...)...)
		prefix = []Span{Spaces(Row(prefix...).Width())}
	}
	return rows
}

// BreakAll breaks each line of code.
func BreakAll(lines []Line, width int, prefix ...Span) (rows []Line) {
	for _, line := range lines {
		rows = append(rows, line.Break(width, prefix...)...)
	}
	return rows
}

// Tail gives the last n lines.
func Tail(lines []Line, n int) []Line { return lines[max(len(lines)-max(n, 0), 0):] }
