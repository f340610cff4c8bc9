package domain

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// spelt makes a word of text that the shell expands no further.
func spelt(text string) word {
	if strings.Contains(text, unseen) {
		return word{text: text, form: unknown}
	}
	return word{text: text}
}

func (r *rehearsal) variable(name string) string {
	if value, set := r.variables[name]; set {
		return value
	}
	return unseen
}

// fields expands words into arguments. Patterns stay as they are.
func (r *rehearsal) fields(sources ...*syntax.Word) (fields []word) {
	for _, source := range sources {
		if source != nil {
			split := *source
			syntax.SplitBraces(&split)
			r.braces(split.Parts, func(parts []syntax.WordPart) { fields = append(fields, r.expand(parts, true)...) })
		}
	}
	return fields
}

// text expands a word as an assignment does.
func (r *rehearsal) text(source *syntax.Word) string {
	if source == nil {
		return ""
	}
	return strings.Join(texts(r.expand(source.Parts, false)), "\n")
}

// names expands the patterns among arguments.
func (r *rehearsal) names(fields []word) (names []string) {
	for _, w := range fields {
		located := r.locate(w)
		if w.form == glob && located.form == unknown {
			names = append(names, unseen)
		} else if w.form != glob {
			names = append(names, w.text)
		} else if r.affords(16 * stepCost) {
			for _, name := range r.at.globbed(located) {
				names = append(names, strings.TrimPrefix(name, r.variable("PWD")+"/"))
			}
		}
	}
	return names
}

// braces yields each word that a{b,c} or {1..3} stands for.
func (r *rehearsal) braces(parts []syntax.WordPart, yield func([]syntax.WordPart)) {
	if !r.affords(16 * len(parts)) {
		return
	}
	for i, part := range parts {
		if brace, ok := part.(*syntax.BraceExp); ok {
			for _, choice := range choices(brace) {
				r.braces(slices.Concat(parts[:i], choice.Parts, parts[i+1:]), yield)
			}
			return
		}
	}
	yield(parts)
}

func choices(brace *syntax.BraceExp) (list []*syntax.Word) {
	if !brace.Sequence {
		return brace.Elems
	}
	add := func(part syntax.WordPart) { list = append(list, &syntax.Word{Parts: []syntax.WordPart{part}}) }
	from, _ := strconv.Atoi(brace.Elems[0].Lit())
	to, _ := strconv.Atoi(brace.Elems[1].Lit())
	if strconv.Itoa(from) != brace.Elems[0].Lit() || strconv.Itoa(to) != brace.Elems[1].Lit() || min(from, to) < 0 || max(from, to) > 100 {
		add(&syntax.ParamExp{}) // letters, padding and long runs count as not known
		return list
	}
	for n := min(from, to); n <= max(from, to); n++ {
		add(&syntax.Lit{Value: strconv.Itoa(n)})
	}
	return list
}

func (r *rehearsal) expand(parts []syntax.WordPart, splits bool) (fields []word) {
	open := false
	add := func(w word) {
		if !open {
			fields, open = append(fields, word{}), true
		}
		if last := &fields[len(fields)-1]; r.affords(len(last.text) + len(w.text)) {
			last.text, last.form = last.text+w.text, max(last.form, w.form)
		}
	}
	addEach := func(pieces []string, patterns bool) {
		for i, piece := range pieces {
			w := spelt(piece)
			if patterns && strings.ContainsAny(piece, "*?[") {
				w.form = max(w.form, glob)
			}
			open = open && i == 0
			add(w)
		}
	}
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit, *syntax.SglQuoted:
			w := readWord(&syntax.Word{Parts: []syntax.WordPart{part}})
			add(word{text: w.text, form: min(w.form, glob)})
		case *syntax.DblQuoted:
			add(word{})
			for _, inner := range part.Parts {
				if lit, ok := inner.(*syntax.Lit); ok {
					add(word{text: unescapeQuoted(lit.Value)})
				} else if param, ok := inner.(*syntax.ParamExp); ok && (param.Index != nil || param.Param != nil && param.Param.Value == "@") {
					addEach(lines(r.value(inner)), false)
				} else {
					add(spelt(r.value(inner)))
				}
			}
		default:
			if value := r.value(part); splits {
				addEach(strings.Fields(value), true)
			} else {
				add(spelt(value))
			}
		}
	}
	return fields
}

// value is the text of one expansion. Any member of an array stands for all of them.
func (r *rehearsal) value(part syntax.WordPart) string {
	switch part := part.(type) {
	case *syntax.CmdSubst:
		return r.substitute(part.Stmts)()
	case *syntax.ProcSubst:
		r.substitute(part.Stmts)
		return elsewhere
	case *syntax.ParamExp:
		if part.Param == nil {
			return unseen
		}
		if value := r.variable(part.Param.Value); !part.Excl && !part.Length && part.Slice == nil && r.affords(len(value)) {
			if part.Repl != nil {
				return r.replaced(value, part.Repl)
			}
			return r.modified(value, part.Exp)
		}
	}
	r.within(part)
	return unseen
}

func (r *rehearsal) substitute(list []*syntax.Stmt) output {
	out := printing(unseen)
	r.apart(func() { out = r.statements(list, out) })
	return out
}

// modified applies the operator of ${name:-default}, ${name%suffix} and their kin.
func (r *rehearsal) modified(value string, by *syntax.Expansion) string {
	if by == nil {
		return value
	}
	operator, operand := by.Op.String(), r.text(by.Word)
	switch {
	case among(operator, ":- :=") && value == "":
		return operand
	case among(operator, "- :- = := ? :?"):
		return value
	case !among(operator, "# ## % %%") || strings.Contains(value+operand, unseen) || !r.affords(len(value)*len(value)):
		return unseen
	}
	for n := range len(value) + 1 {
		if len(operator) == 2 { // the longest match
			n = len(value) - n
		}
		cut, kept := value[:n], value[n:]
		if operator[0] == '%' {
			cut, kept = value[len(value)-n:], value[:len(value)-n]
		}
		if matched, _ := findMatches(word{text: operand}, cut, false); matched {
			return kept
		}
	}
	return value
}

// replaced applies ${name/old/new} and ${name//old/new}, where both are plain text.
func (r *rehearsal) replaced(value string, by *syntax.Replace) string {
	old, with, times := r.text(by.Orig), r.text(by.With), 1
	if by.All {
		times = -1
	}
	if old == "" || strings.ContainsAny(old+with, "*?[#%&(") || strings.Contains(value, "\n") ||
		strings.Contains(value+old, unseen) || !r.affords(len(value)*len(with)) {
		return unseen
	}
	return strings.Replace(value, old, with, times)
}
