// Package markdown turns Markdown into lines, whole or as it arrives. Prose is wrapped here. Code is
// left to the terminal, without a margin, so that it can be copied.
package markdown

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	gfm "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"

	"github.com/lintel/lintel/modules/tui/domain/text"
)

var grammar = sync.OnceValue(func() parser.Parser {
	return parser.New(parser.WithExtensions(extension.NewTableParser(), extension.NewStrikethroughParser(), extension.NewTaskListItemParser()))
})

// Render gives the lines of a whole text.
func Render(source string, width int) []text.Line {
	var s Stream
	s.Write(source)
	return s.End(width)
}

// page renders the blocks of one source.
type page struct {
	source []byte
	width  int
	plain  bool
	lines  []text.Line
	// marker goes before the next line of prose, and margin before those after it.
	marker, margin []text.Span
	// carry starts the next paragraph.
	carry []text.Span
	// number, if not 0, is that of the first item of the next list.
	number int
}

func (p *page) language(code *ast.CodeBlock) (name string) {
	if !p.plain {
		name, _ = code.Language(p.source)
	}
	return name
}

func (p *page) blocks(parent ast.Node, tight bool) {
	for node := range parent.Children() {
		if node.PreviousSibling() != nil && !tight {
			p.lines = append(p.lines, text.Row(p.margin...))
		}
		p.block(node)
	}
}

func (p *page) block(node ast.Node) {
	switch node := node.(type) {
	case *ast.Heading:
		style := text.Style{Bold: true}
		if node.Level <= 2 {
			style.Colour = text.Accent
		}
		p.prose(p.inline(node, style))
	case *ast.CodeBlock:
		if !slices.Equal(p.marker, p.margin) {
			p.prose([]text.Line{{}})
		}
		p.lines = append(p.lines, text.Filled(Code(string(node.Value.Bytes(p.source)), p.language(node)), text.Band)...)
	case *ast.HTMLBlock:
		p.prose(text.Lines(string(node.Value.Bytes(p.source)), text.Style{}))
	case *ast.LinkReferenceDefinition:
		p.prose([]text.Line{text.Row(text.Muted.Of(fmt.Sprintf("[%s]: %s", node.Label.Value(p.source), node.Destination.Value(p.source))))})
	case *ast.ThematicBreak:
		p.prose([]text.Line{text.Row(text.Muted.Of(strings.Repeat("─", min(p.room(), 24))))})
	case *ast.Blockquote:
		p.nested(text.Muted.Of("│ "), text.Muted.Of("│ "), func() { p.blocks(node, false) })
	case *ast.List:
		p.list(node)
	case *gfm.Table:
		p.prose(p.table(node))
	default:
		lines := p.inline(node, text.Style{})
		lines[0], p.carry = lines[0].After(p.carry...), nil
		p.prose(lines)
	}
}

func (p *page) list(list *ast.List) {
	number := list.Start
	if p.number > 0 {
		number, p.number = p.number, 0
	}
	for node := range list.Children() {
		item := node.(*ast.ListItem)
		if item.PreviousSibling() != nil && item.HasBlankPreviousLines() {
			p.lines = append(p.lines, text.Row(p.margin...))
		}
		marker := "• "
		if status, ok := extension.TaskStatusOf(item); ok && status == extension.TaskStatusActive {
			marker = "☐ "
		} else if ok {
			marker = "☑ "
		}
		if list.IsOrdered() {
			marker = fmt.Sprintf("%d. %s", number, strings.TrimPrefix(marker, "• "))
		}
		number++
		p.nested(text.Muted.Of(marker), text.Spaces(text.Width(marker)), func() {
			if !item.HasChildren() {
				p.prose([]text.Line{{}})
			}
			p.blocks(item, true)
		})
	}
}

func (p *page) nested(marker, margin text.Span, inside func()) {
	outer := p.margin
	// Deep nesting would leave no room for the text.
	if p.room() > 12 {
		p.marker, p.margin = append(slices.Clip(p.marker), marker), append(slices.Clip(p.margin), margin)
	}
	inside()
	p.marker, p.margin = outer, outer
}

func (p *page) room() int { return max(p.width-text.Row(p.margin...).Width(), 1) }

func (p *page) prose(lines []text.Line) {
	for _, line := range lines {
		for _, row := range line.Wrap(p.room()) {
			p.lines, p.marker = append(p.lines, row.After(p.marker...)), p.margin
		}
	}
}

// inline keeps the line ends of the source: models mean them.
func (p *page) inline(parent ast.Node, style text.Style) []text.Line {
	lines := []text.Line{{}}
	add := func(span text.Span) { lines[len(lines)-1].Spans = append(lines[len(lines)-1].Spans, span) }
	var walk func(ast.Node, text.Style)
	walk = func(parent ast.Node, outer text.Style) {
		for node := range parent.Children() {
			style, target := outer, ""
			switch node := node.(type) {
			case *ast.Text:
				if add(style.Of(node.Value.Value(p.source))); node.SoftLineBreak() || node.HardLineBreak() {
					lines = append(lines, text.Line{})
				}
			case *ast.CodeSpan:
				style.Colour = text.Accent
				add(style.Of(strings.ReplaceAll(node.Value.Value(p.source), "\n", " ")))
			case *ast.RawHTML:
				add(style.Of(text.OneLine(node.Value.Value(p.source))))
			case *ast.AutoLink:
				style.Underline = true
				add(style.Of(node.Label.Value(p.source)))
			case *ast.Link:
				style.Underline, target = true, node.Destination.Value(p.source)
			case *ast.Image:
				target = node.Destination.Value(p.source)
			case *ast.Emphasis:
				style.Italic = true
			case *ast.Strong:
				style.Bold = true
			case *gfm.Strikethrough:
				style.Strike = true
			}
			walk(node, style)
			if spans := lines[len(lines)-1].Spans; target != "" && (len(spans) == 0 || spans[len(spans)-1].Text != target) {
				add(text.Muted.Of(" (" + target + ")"))
			}
		}
	}
	walk(parent, style)
	return lines
}
