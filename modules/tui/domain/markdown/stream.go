package markdown

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/ast"

	"github.com/lintel/lintel/modules/tui/domain/text"
)

const (
	// A paragraph is finished in parts once it is longer than longParagraph, except for the last
	// lookahead bytes, in which an emphasis or a link may yet be closed.
	longParagraph, lookahead = 480, 240
	// Code is finished codeBatch lines at a time, and coloured after at most codeContext bytes of what went before.
	codeBatch, codeContext = 6, 1500
	// An unfinished block of more than largeBlock bytes is rendered again only after it has grown by an eighth.
	largeBlock = 4 << 10
)

// Stream renders a text that arrives in pieces. It keeps only the part whose look may still change, so
// its work grows with the length of the text and no faster. The zero value is ready.
type Stream struct {
	// Plain leaves code uncoloured.
	Plain bool

	source []byte
	// gap says that a blank line is due before the next one.
	gap bool
	// carry, number and context continue a paragraph, a numbered list or code of which a part is finished.
	carry   []text.Span
	number  int
	context string

	tail                []text.Line
	tailSize, tailWidth int
}

// Write adds to the text.
func (s *Stream) Write(more string) { s.source = append(s.source, more...) }

// Advance gives the lines that have become final since the last call, and the rest as it looks for now.
func (s *Stream) Advance(width int) (done, tail []text.Line) {
	grown := len(s.source) - s.tailSize
	if width == s.tailWidth && (grown == 0 || s.tailSize > largeBlock && grown < s.tailSize/8) {
		return nil, s.tail
	}
	for {
		lines, ok := s.finishPart(width)
		if done = append(done, lines...); !ok {
			break
		}
	}
	s.tail, s.tailSize, s.tailWidth = s.render(s.source, width), len(s.source), width
	return done, s.tail
}

// End gives all the lines that Advance has not given as final.
func (s *Stream) End(width int) []text.Line { return s.render(s.source, width) }

func (s *Stream) render(source []byte, width int) []text.Line {
	p := page{source: source, width: width, plain: s.Plain, carry: s.carry, number: s.number}
	for node := range grammar().Parse(source).Children() {
		first := node.PreviousSibling() == nil
		if !first || s.gap {
			p.lines = append(p.lines, text.Line{})
		}
		if code, ok := node.(*ast.CodeBlock); ok && first && s.context != "" {
			lines := Code(s.context+string(code.Value.Bytes(source)), p.language(code))
			p.lines = append(p.lines, text.Filled(lines[strings.Count(s.context, "\n"):], text.Band)...)
			continue
		}
		p.block(node)
	}
	return p.lines
}

// finishPart renders a start of the source that nothing can change any more, and forgets it.
func (s *Stream) finishPart(width int) (lines []text.Line, ok bool) {
	// Blocks are judged by whole lines: "1" may yet become an item of the list above it.
	whole := s.source[:bytes.LastIndexByte(s.source, '\n')+1]
	document := grammar().Parse(whole)
	last := document.LastChild()
	if last != nil && last.PreviousSibling() != nil {
		if at := lineStart(whole, last.Pos()); at > lineStart(whole, document.FirstChild().Pos()) {
			return s.cut(at, width, Stream{gap: true}), true
		}
	}
	switch last := last.(type) {
	case *ast.List:
		if item := last.LastChild().(*ast.ListItem); item.PreviousSibling() != nil {
			next := Stream{gap: item.HasBlankPreviousLines()}
			if last.IsOrdered() {
				next.number = max(s.number, last.Start) + last.ChildCount() - 1
			}
			return s.cut(lineStart(whole, item.Pos()), width, next), true
		}
	case *ast.CodeBlock:
		if last.CodeBlockKind != ast.CodeBlockKindIndented && len(last.Value.Segments()) >= codeBatch {
			return s.finishCode(last, width), true
		}
	case nil, *ast.Paragraph, *ast.Heading:
		if last != nil && bytes.HasSuffix(whole, []byte("\n\n")) {
			return s.cut(len(whole), width, Stream{gap: true}), true
		}
	}
	if len(s.source) > longParagraph {
		return s.finishProse(width)
	}
	return nil, false
}

// cut renders the source up to an offset, and goes on as next with the rest.
func (s *Stream) cut(at, width int, next Stream) []text.Line {
	lines := s.render(s.source[:at], width)
	next.source = append(next.source, s.source[at:]...)
	*s = next
	return lines
}

// finishCode keeps the opening fence, so that the rest is still code.
func (s *Stream) finishCode(code *ast.CodeBlock, width int) []text.Line {
	segments := code.Value.Segments()
	fence := slices.Clone(s.source[:lineStart(s.source, segments[0].Start)])
	context := s.context + string(code.Value.Bytes(s.source))
	// The context starts at a line that is not indented and follows a blank one, where a lexer is most likely at rest.
	for i := len(context) - 1; i > 1; i-- {
		if context[i-1] == '\n' && (context[i-2] == '\n' && context[i] > ' ' || len(context)-i > codeContext) {
			context = context[i:]
			break
		}
	}
	return s.cut(segments[len(segments)-1].Stop, width, Stream{source: fence, context: context})
}

// finishProse cuts a long paragraph before a word that is outside any emphasis, code or link.
func (s *Stream) finishProse(width int) (lines []text.Line, ok bool) {
	document := grammar().Parse(s.source)
	paragraph, isProse := document.LastChild().(*ast.Paragraph)
	if !isProse || len(s.source)-paragraph.Pos() < lookahead {
		return nil, false
	}
	if paragraph.PreviousSibling() != nil {
		at := lineStart(s.source, paragraph.Pos())
		return s.cut(at, width, Stream{gap: true}), at > 0
	}
	for node := paragraph.LastChild(); node != nil; node = node.PreviousSibling() {
		piece, isText := node.(*ast.Text)
		if !isText || piece.Value.IsOwned() {
			continue
		}
		index := piece.Value.Index()
		for at := min(index.Stop-1, len(s.source)-lookahead); at >= max(index.Start, 1); at-- {
			before := s.source[at-1]
			r, _ := utf8.DecodeRune(s.source[at:])
			if !unicode.IsLetter(r) || before != ' ' && before != '\n' && !unicode.Is(unicode.Han, r) || before == ' ' && at == index.Start {
				continue
			}
			if lines = s.cut(at, width, Stream{}); before != '\n' && len(lines) > 0 {
				lines, s.carry = lines[:len(lines)-1], lines[len(lines)-1].Spans
				if before == ' ' {
					s.carry = append(s.carry, text.Spaces(1))
				}
			}
			return lines, true
		}
	}
	return nil, false
}

func lineStart(source []byte, at int) int {
	return bytes.LastIndexByte(source[:min(max(at, 0), len(source))], '\n') + 1
}
