package domain

import (
	"slices"
	"strings"

	patch "github.com/lintel/lintel/modules/patch/contract"
)

// rung is the indentation of a matched line as the hunk has it and as the file has it.
type rung struct{ sent, real string }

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
			if r.growth += len(indent); r.growth > patch.MaxFileSize {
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
	deepest := slices.MaxFunc(rungs, func(a, b rung) int { return width(a.real) - width(b.real) })
	char := " "
	if strings.Contains(deepest.real, "\t") || deepest.real == "" && r.fileStep() == "\t" {
		char = "\t"
	}
	// Two matched lines of different depth show the scale. Lines with alignment would distort it.
	pure := slices.DeleteFunc(slices.Clone(rungs), func(g rung) bool { return strings.Trim(g.real, char) != "" })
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
		if tabs := strings.Count(deepest.real, "\t"); tabs > 0 && sent%tabs == 0 && slices.Contains([]int{2, 4}, sent/tabs) && d.step == 2*sent/tabs && sent%d.step != 0 {
			d.step = sent / tabs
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
	steps, rest := (w-width(base.sent))/d.step, (w-width(base.sent))%d.step
	if rest < 0 {
		steps, rest = steps-1, rest+d.step
	}
	size := steps * len(d.unit)
	if strings.HasPrefix(d.unit, "\t") && steps != 0 {
		base.real = strings.TrimRight(base.real, " ")
	}
	switch {
	case size > patch.MaxPatchSize || -size > len(base.real):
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
