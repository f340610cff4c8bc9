package markdown

import (
	"path"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"

	"github.com/lintel/lintel/modules/tui/domain/text"
)

// Beyond these sizes code stays plain: the lexers are regular expressions, and would hold up the screen.
const (
	mostHighlighted = 32 << 10
	longestLine     = 2000
)

// known spares the registry's search, which tries every pattern of every lexer.
var known sync.Map

func lexerFor(name string) chroma.Lexer {
	if extension := path.Ext(name); extension != "" {
		name = "file" + extension
	}
	found, ok := known.Load(name)
	if !ok {
		found = lexers.Get(name)
		known.Store(name, found)
	}
	lexer, _ := found.(chroma.Lexer)
	return lexer
}

// Code gives one line for each line of source, coloured for a language or a file's name.
func Code(source, language string) []text.Line {
	lines := text.Lines(source, text.Style{})
	if language == "" || len(source) > mostHighlighted {
		return lines
	}
	var clean strings.Builder
	for _, line := range lines {
		if len(line.Spans[0].Text) > longestLine {
			return lines
		}
		clean.WriteString(line.Spans[0].Text + "\n")
	}
	lexer := lexerFor(language)
	if lexer == nil {
		return lines
	}
	tokens, err := lexer.Tokenise(nil, clean.String())
	if err != nil {
		return lines
	}
	coloured := []text.Line{{}}
	for token := range tokens {
		for piece := range strings.Lines(token.Value) {
			piece, ends := strings.CutSuffix(piece, "\n")
			last := &coloured[len(coloured)-1]
			last.Spans = append(last.Spans, text.Span{Text: piece, Style: text.Style{Colour: colourOf(token.Type)}})
			if ends {
				coloured = append(coloured, text.Line{})
			}
		}
	}
	// What is shown may be approved, so a lexer that changes the text is not believed.
	for i := range min(len(lines), len(coloured)) {
		if coloured[i].String() == lines[i].String() {
			lines[i] = coloured[i]
		}
	}
	return lines
}

func colourOf(t chroma.TokenType) text.Colour {
	switch {
	case t == chroma.KeywordType, t == chroma.NameBuiltin, t == chroma.NameClass:
		return text.Accent
	case t.InCategory(chroma.Keyword), t == chroma.CommentPreproc, t == chroma.OperatorWord:
		return text.Magenta
	case t.InCategory(chroma.Comment):
		return text.Muted
	case t.InSubCategory(chroma.LiteralString), t == chroma.GenericInserted:
		return text.Green
	case t.InSubCategory(chroma.LiteralNumber), t == chroma.NameConstant:
		return text.Yellow
	case t == chroma.NameFunction, t == chroma.NameTag, t == chroma.NameAttribute, t == chroma.NameDecorator:
		return text.Blue
	case t == chroma.GenericDeleted:
		return text.Red
	}
	return text.Default
}
