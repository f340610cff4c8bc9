// Package show gives each thing that the engine reports its lines.
package show

import (
	"fmt"
	"strings"
	"time"

	"github.com/lintel/lintel/modules/tui/domain/markdown"
	"github.com/lintel/lintel/modules/tui/domain/text"
)

// Look is how things are shown.
type Look struct {
	Width int
	// Cwd is the folder from which paths are given.
	Cwd string
	// Whole unfolds reasoning, and cuts no output or diff short.
	Whole bool
	// Plain leaves code uncoloured, which is most of the work. The text and its rows are the same.
	Plain bool
}

func (l Look) code(source, language string) []text.Line {
	if l.Plain {
		language = ""
	}
	return markdown.Code(source, language)
}

func (l Look) markdown(source string) []text.Line {
	s := markdown.Stream{Plain: l.Plain}
	s.Write(source)
	return s.End(l.Width)
}

// Path gives a path from the working folder, if it lies inside. It may be of another system than this one.
func (l Look) Path(path string) string {
	if rest, ok := strings.CutPrefix(path, l.Cwd); ok && l.Cwd != "" && len(rest) > 1 && strings.ContainsAny(rest[:1], `/\`) {
		return rest[1:]
	}
	return path
}

// Note is a remark of Lintel's own.
func (l Look) Note(message string) []text.Line {
	return text.Hang(text.Lines(message, text.Style{}), l.Width, text.Accent.Of("• "))
}

// Warning is something to know that stops nothing.
func (l Look) Warning(message string) []text.Line {
	return text.Hang(text.Lines(message, text.Style{Colour: text.Yellow}), l.Width, text.Yellow.Bold("! "))
}

// Failure is something that went wrong.
func (l Look) Failure(message string) []text.Line {
	return text.Hang(text.Lines(message, text.Style{Colour: text.Red}), l.Width, text.Red.Of("✗ "))
}

// Aside is quiet text under something else.
func (l Look) Aside(message string) []text.Line {
	return text.Hang(text.Lines(message, text.Style{Colour: text.Muted}), l.Width, text.Spaces(2))
}

// Heading opens a report.
func (l Look) Heading(title, detail string) []text.Line {
	return l.closed(text.Row(text.Default.Bold(title)).Wrap(l.Width, text.Accent.Of("• ")), detail)
}

// Pairs lists names beside their values, or above them where the screen is narrow.
func (l Look) Pairs(colour text.Colour, pairs ...[2]string) (lines []text.Line) {
	widest := 0
	for _, pair := range pairs {
		widest = max(widest, text.Width(pair[0]))
	}
	for _, pair := range pairs {
		name, value := text.Row(text.Spaces(2), colour.Of(pair[0])), text.Lines(pair[1], text.Style{})
		switch {
		case pair[1] == "":
		case widest+4 > l.Width/2:
			lines = append(append(lines, name), text.Hang(value, l.Width, text.Spaces(4))...)
		default:
			lines = append(lines, text.Hang(value, l.Width, name.Pad(widest+4).Spans...)...)
		}
	}
	return lines
}

// Hints joins the parts that are not empty by dots, on as few rows as hold them whole.
func (l Look) Hints(parts ...text.Span) (lines []text.Line) {
	for _, part := range parts {
		last := len(lines) - 1
		switch {
		case part.Text == "":
		case last >= 0 && lines[last].Width()+3+text.Width(part.Text) <= l.Width:
			lines[last] = lines[last].With(text.Muted.Of(" · "), part)
		default:
			lines = append(lines, text.Row(text.Spaces(2), part).Clip(l.Width))
		}
	}
	return lines
}

func gapped(s string) string {
	if s == "" {
		return ""
	}
	return "  " + s
}

// Count gives a number with a noun that forms its plural with an s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Tokens gives a count to about three digits.
func Tokens(n int) string {
	switch {
	case n < 1000:
		return fmt.Sprint(n)
	case n < 99_950:
		return strings.Replace(fmt.Sprintf("%.1fk", float64(n)/1e3), ".0", "", 1)
	case n < 999_500:
		return fmt.Sprintf("%.0fk", float64(n)/1e3)
	}
	return strings.Replace(fmt.Sprintf("%.1fM", float64(n)/1e6), ".0", "", 1)
}

// Cost gives dollars, or "" where the price is not known.
func Cost(dollars float64) string {
	switch {
	case dollars == 0:
		return ""
	case dollars < 0.005:
		return "<$0.01"
	}
	return fmt.Sprintf("$%.2f", dollars)
}

// Elapsed gives whole seconds, or "" for less than one.
func Elapsed(d time.Duration) string {
	switch seconds := int(d.Seconds()); {
	case seconds < 1:
		return ""
	case seconds < 60:
		return fmt.Sprintf("%ds", seconds)
	case seconds < 3600:
		return fmt.Sprintf("%dm %02ds", seconds/60, seconds%60)
	default:
		return fmt.Sprintf("%dh %02dm", seconds/3600, seconds/60%60)
	}
}

// Ago gives an age in its largest unit.
func Ago(d time.Duration) string {
	switch {
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		return fmt.Sprintf("%dm ago", int(d.Minutes()))
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh ago", int(d.Hours()))
	}
	return fmt.Sprintf("%dd ago", int(d.Hours()/24))
}
