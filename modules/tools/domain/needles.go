package domain

import (
	"bytes"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxNeedles = 16
	// maxCost is where looking for needles takes about as long as running the automaton.
	maxCost = 130
)

// needle is text that a match holds.
type needle struct {
	text string
	fold bool // in any case; the text is then ASCII or has no case
}

// probe looks for a needle by its rarest byte, which the processor scans for many bytes at a time.
type probe struct {
	text []byte
	fold bool
	rare byte
	at   int
}

func (p probe) find(text []byte, from int) int {
	for i := from + p.at; i < len(text); i++ {
		skip := bytes.IndexByte(text[i:], p.rare)
		if i += skip; skip < 0 || i-p.at+len(p.text) > len(text) {
			break
		}
		here := text[i-p.at:][:len(p.text)]
		if here[0]|0x20 == p.text[0]|0x20 && (bytes.Equal(here, p.text) || p.fold && bytes.EqualFold(here, p.text)) {
			return i - p.at
		}
	}
	return len(text)
}

// frequency estimates how many of a thousand bytes of source code are c.
func frequency(c byte) int {
	for i, group := range []string{" \te", "trnaois\n", "lcdup/,0", "mf.()hg\"_x=", "bvy:ST1ECIRAP{}-", "kwNDOLMF2*"} {
		if strings.IndexByte(group, c) >= 0 {
			return [...]int{90, 45, 22, 13, 8, 4}[i]
		}
	}
	return 2
}

// probes gives the searches that find all the needles, and what they cost together.
func probes(needles []needle) (all []probe, cost int) {
	for _, n := range needles {
		var best []probe
		least := maxCost + 1
		for at, c := range []byte(n.text) {
			these, price := []probe{{[]byte(n.text), n.fold, c, at}}, 3+frequency(c)
			if lower := c | 0x20; n.fold && lower >= 'a' && lower <= 'z' {
				these, price = append(these, probe{these[0].text, true, c ^ 0x20, at}), price+3+frequency(c^0x20)
			}
			if price < least {
				best, least = these, price
			}
		}
		// Each hit of a short needle costs a look at its whole line.
		all, cost = append(all, best...), cost+least*max(1, 60>>(2*min(len(n.text), 4)))
	}
	// Two letters outside ASCII fold into it.
	for _, twin := range []struct{ letters, text string }{{"kK", "\u212a"}, {"sS", "\u017f"}} {
		if slices.ContainsFunc(needles, func(n needle) bool { return n.fold && strings.ContainsAny(n.text, twin.letters) }) {
			all = append(all, probe{text: []byte(twin.text), rare: twin.text[0]})
		}
	}
	return all, cost
}

func cost(needles []needle) int {
	if len(needles) == 0 {
		return maxCost + 1
	}
	_, cost := probes(needles)
	return cost
}

// required gives needles of which every match holds one, or none if there is no such small set.
func required(re *syntax.Regexp) (best []needle) {
	consider := func(needles []needle) {
		if cost(needles) < cost(best) {
			best = needles
		}
	}
	switch re.Op {
	case syntax.OpCapture, syntax.OpPlus:
		return required(re.Sub[0])
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			some := required(sub)
			if best = append(best, some...); len(some) == 0 || len(best) > maxNeedles {
				return nil
			}
		}
	case syntax.OpConcat:
		run := []needle{{}}
		for _, sub := range re.Sub {
			consider(required(sub))
			if run = product(run, exact(sub)); run == nil {
				run = exact(sub)
			}
			if consider(run); run == nil {
				run = []needle{{}}
			}
		}
	default:
		consider(exact(re))
	}
	return best
}

// exact lists all that an expression matches, or nothing if that is too much.
func exact(re *syntax.Regexp) (all []needle) {
	switch re.Op {
	case syntax.OpLiteral:
		fold := re.Flags&syntax.FoldCase != 0
		for _, r := range re.Rune {
			if r == utf8.RuneError || !utf8.ValidRune(r) || fold && r >= utf8.RuneSelf && unicode.SimpleFold(r) != r {
				return nil
			}
		}
		return []needle{{string(re.Rune), fold}}
	case syntax.OpEmptyMatch, syntax.OpWordBoundary, syntax.OpBeginText, syntax.OpEndText, syntax.OpBeginLine, syntax.OpEndLine:
		return []needle{{}}
	case syntax.OpCapture:
		return exact(re.Sub[0])
	case syntax.OpConcat:
		all = []needle{{}}
		for _, sub := range re.Sub {
			all = product(all, exact(sub))
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			some := exact(sub)
			if all = append(all, some...); len(some) == 0 || len(all) > maxNeedles {
				return nil
			}
		}
	}
	return all
}

func product(heads, tails []needle) (all []needle) {
	if len(heads)*len(tails) > maxNeedles {
		return nil
	}
	for _, head := range heads {
		for _, tail := range tails {
			all = append(all, needle{head.text + tail.text, head.fold || tail.fold})
		}
	}
	return all
}
