package domain

import (
	"bytes"
	"fmt"
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
	"sync"

	plaintext "github.com/lintel/lintel/modules/plaintext/contract"
)

// maxPattern bounds the instructions of a pattern, and with them the work for one character.
const maxPattern = 10_000

// Pattern finds the lines that a regular expression matches. It is safe for concurrent use.
type Pattern struct {
	probes   []probe
	automata sync.Pool
	placed   func() *regexp.Regexp
}

// NewPattern reads an expression in RE2's syntax.
func NewPattern(expression string, ignoreCase bool) (*Pattern, error) {
	if ignoreCase {
		expression = "(?i)" + expression
	}
	parsed, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil, fmt.Errorf(`%w; the syntax is RE2's, where \Q...\E holds plain text`, err)
	}
	if spansLines(parsed) {
		return nil, fmt.Errorf("the pattern %q holds a line break, but each line is matched alone", expression)
	}
	parsed = parsed.Simplify()
	program, err := syntax.Compile(parsed)
	if err != nil {
		return nil, err
	}
	if len(program.Inst) > maxPattern {
		return nil, fmt.Errorf("the pattern expands to more than the limit of %d steps", maxPattern)
	}
	p := &Pattern{placed: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })}
	p.automata.New = func() any { return newAutomaton(program) }
	if needles := required(parsed); cost(needles) <= maxCost {
		p.probes, _ = probes(needles)
	}
	return p, nil
}

func spansLines(re *syntax.Regexp) bool {
	return re.Op == syntax.OpLiteral && slices.Contains(re.Rune, '\n') ||
		(re.Op == syntax.OpConcat || re.Op == syntax.OpCapture) && slices.ContainsFunc(re.Sub, spansLines)
}

// Lines yields the index at which each matching line starts.
func (p *Pattern) Lines(text []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		a := p.automata.Get().(*automaton)
		defer p.automata.Put(a)
		ahead := make([]int, len(p.probes)) // where each probe's next hit is
		for from := 0; from < len(text); {
			at := len(text)
			for i, probe := range p.probes {
				if ahead[i] <= from {
					ahead[i] = probe.find(text, from)
				}
				at = min(at, ahead[i])
			}
			if len(p.probes) == 0 {
				if i := a.find(text[from:]); i >= 0 {
					at = from + i
				}
			}
			if at == len(text) {
				return
			}
			start, end := from+bytes.LastIndexByte(text[from:at], '\n')+1, len(text)
			if i := bytes.IndexByte(text[at:], '\n'); i >= 0 {
				end = at + i + 1
			}
			if (len(p.probes) == 0 || a.find(text[start:end]) >= 0) && !yield(start) {
				return
			}
			from = end
		}
	}
}

// Around gives about size bytes of a line, with its first match among them.
func (p *Pattern) Around(line string, size int) string {
	if len(line) <= size {
		return line
	}
	if at := p.placed().FindStringIndex(line); at != nil && at[0] > size/2 {
		return "…" + plaintext.Clip(line[plaintext.RuneStart(line, at[0]-size/3):], size)
	}
	return plaintext.Clip(line, size)
}
