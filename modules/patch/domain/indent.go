package domain

import (
	"slices"
	"strings"

	patch "github.com/lintel/lintel/modules/patch/contract"
)

// rung is the indentation of a matched line as the hunk has it and as the file has it.
type rung struct{ sent, real string }

// unaligned drops the spaces that follow the file's tabs, from both sides if the hunk has them too.
func (g rung) unaligned() rung {
	tabs := strings.TrimRight(g.real, " ")
	return rung{strings.TrimSuffix(g.sent, g.real[len(tabs):]), tabs}
}

// tabWidth is a prime beyond any alignment, so that a width tells tabs from spaces.
const tabWidth = 1009

func width(indent string) int { return len(indent) + strings.Count(indent, "\t")*(tabWidth-1) }

// reindent gives the added lines of a loosely matched hunk the file's indentation.
func (r *rewrite) reindent(lines []line, at int) ([]line, error) {
	var rungs []rung
	matched := make([]*rung, len(lines))
	for i, l := range lines {
		if l.op == added {
			continue
		}
		if r.measured += len(r.text.line(at)); r.measured > 4*patch.MaxFileSize {
			return nil, patch.Refuse("too many hunks share very long lines; merge them")
		}
		if strings.TrimSpace(l.text) != "" {
			matched[i] = &rung{indentOf(l.text), indentOf(string(r.text.line(at)))}
			rungs = append(rungs, *matched[i])
		}
		at++
	}
	if indentedAsSent(lines, matched) {
		return lines, nil
	}
	slices.SortFunc(rungs, func(a, b rung) int {
		if a.sent == b.sent {
			return width(a.real) - width(b.real)
		}
		return width(a.sent) - width(b.sent)
	})
	d := r.ladder(slices.Compact(rungs), lines)
	out := slices.Clone(lines)
	var replaced []*rung // the removed lines that the next added ones stand for
	for i, l := range lines {
		switch {
		case l.op == kept:
			replaced = nil
		case l.op == removed && matched[i] != nil:
			replaced = append(replaced, matched[i])
		case l.op == added && strings.TrimSpace(l.text) != "":
			sent := indentOf(l.text)
			indent, ok := d.climb(sent)
			if len(replaced) > 0 && replaced[0].sent == sent {
				indent, ok = replaced[0].real, true
			}
			if len(replaced) > 1 {
				replaced = replaced[1:]
			}
			if r.measured += len(indent); r.measured > 4*patch.MaxFileSize {
				return nil, tooLarge()
			}
			if !ok {
				return nil, patch.Refuse("its indentation is not the file's, and that of the new line %s cannot be worked out; "+
					"copy the file's indentation", quote(l.text))
			}
			out[i].text = indent + l.text[len(sent):]
		}
	}
	return out, nil
}

// indentedAsSent reports whether the added lines are right already. Beside a hunk with the file's
// indentation, that holds for one whose context lacks the leading space that marks it as context.
func indentedAsSent(lines []line, matched []*rung) bool {
	same, removes, odd := true, false, false
	for i, m := range matched {
		switch {
		case m == nil:
			odd = odd || lines[i].op == added && len(indentOf(lines[i].text))%2 == 1
		case m.sent == m.real:
			removes = removes || lines[i].op == removed
		case lines[i].op == kept && " "+m.sent == m.real:
			same, odd = false, odd || len(m.real)%2 == 1
		default:
			return false
		}
	}
	return same || removes || !odd
}

// ladder translates a hunk's indentation: step columns there are one unit in the file.
type ladder struct {
	rungs []rung // ascending
	step  int
	unit  string
	tabs  bool // the hunk's matched lines use tabs
}

func (r *rewrite) ladder(rungs []rung, lines []line) ladder {
	d := ladder{rungs: rungs, tabs: strings.Contains(rungs[len(rungs)-1].sent, "\t")}
	char := " "
	deepest := slices.MaxFunc(rungs, func(a, b rung) int { return width(a.real) - width(b.real) })
	if strings.Contains(deepest.real, "\t") || deepest.real == "" && r.fileStep() == "\t" {
		char, deepest = "\t", deepest.unaligned()
	}
	// Two matched lines of different depth show the scale.
	var pure []rung
	for _, g := range rungs {
		if char == "\t" {
			g = g.unaligned()
		}
		if strings.Trim(g.real, char) == "" {
			pure = append(pure, g)
		}
	}
	pure = slices.Compact(pure)
	if n := len(pure); n > 1 {
		sent, real := width(pure[n-1].sent)-width(pure[n-2].sent), len(pure[n-1].real)-len(pure[n-2].real)
		if sent > 0 && real > 0 {
			d.step, d.unit = sent/gcd(sent, real), strings.Repeat(char, real/gcd(sent, real))
			return d
		}
	}
	// Otherwise compare the hunk's own step with the file's.
	for _, l := range lines {
		if strings.TrimSpace(l.text) == "" {
			continue
		}
		w := width(indentOf(l.text))
		if gap := max(w-width(deepest.sent), width(deepest.sent)-w); gap > 1 && (d.step == 0 || gap < d.step) {
			d.step = gap
		}
	}
	sent := width(deepest.sent)
	switch d.unit = r.fileStep(); {
	case d.tabs || d.step >= tabWidth:
		d.step = tabWidth
		if char == "\t" {
			d.unit = char
		}
	case char == "\t":
		d.unit = char
		// The smallest step that the hunk shows may be several tabs, or mere alignment.
		if tabs := strings.Count(deepest.real, "\t"); tabs > 0 && sent == 4*tabs || d.step%4 == 0 && (tabs == 0 || sent != 8*tabs) {
			d.step = 4
		}
		d.step = max(d.step, 2)
	case sent == 0 || d.step*len(deepest.real) != sent*len(d.unit):
		d.step, d.unit = 1, " " // shifted, not scaled
	}
	return d
}

// climb returns the file's form of an indentation, and false if the matched lines leave it open.
func (d ladder) climb(sent string) (string, bool) {
	w := width(sent)
	i, _ := slices.BinarySearchFunc(d.rungs, w+1, func(g rung, w int) int { return width(g.sent) - w })
	i = max(i-1, 0)
	base := d.rungs[i]
	if i > 0 && d.rungs[i-1].sent == base.sent {
		return "", false
	}
	if base.sent != "" && !d.tabs && d.unit == "\t" && strings.HasPrefix(sent, "\t") {
		return sent, true // already in the file's style
	}
	if strings.HasPrefix(d.unit, "\t") {
		// Where the file itself indents with spaces among tabs, nothing tells which the hunk means.
		if strings.Count(base.real, " ") >= d.step || strings.Contains(base.real, " \t") {
			return "", false
		}
		if base.sent != sent {
			base = base.unaligned()
		}
	}
	// A scale that was learnt from spaces says nothing of tabs, nor the reverse.
	if d.step < tabWidth && strings.Count(sent, "\t") != strings.Count(base.sent, "\t") ||
		strings.HasPrefix(sent, "  ") && strings.HasPrefix(base.sent, "\t") {
		return "", false
	}
	steps, rest := (w-width(base.sent))/d.step, (w-width(base.sent))%d.step
	if rest < 0 {
		steps, rest = steps-1, rest+d.step
	}
	size := steps * len(d.unit)
	switch {
	case size > patch.MaxPatchSize || rest > tabWidth/2 || -size > len(base.real):
		return "", false
	case steps < 0:
		return base.real[:len(base.real)+size] + strings.Repeat(" ", rest), true
	}
	return base.real + strings.Repeat(d.unit, steps) + strings.Repeat(" ", rest), true
}

// fileStep returns the indentation that the file most often adds from one line to the next.
func (r *rewrite) fileStep() string {
	if r.habit == nil {
		best, above, counts := "    ", "", map[string]int{}
		for i := range min(r.text.count(), 2000) {
			l := string(r.text.line(i))
			indent := indentOf(l)
			if indent == l {
				continue
			}
			if step, ok := strings.CutPrefix(indent, above); ok && (step == "\t" || len(step) > 1 && !strings.Contains(step, "\t")) {
				if counts[step]++; counts[step] > counts[best] {
					best = step
				}
			}
			above = indent
		}
		r.habit = &best
	}
	return *r.habit
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
