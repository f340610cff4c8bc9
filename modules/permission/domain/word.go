package domain

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// word is one argument, as far as it is known before the shell runs.
type word struct {
	// text has its quotes removed, and $X in place of each expansion.
	text string
	form form
	// loose says that the shell may make an option of it, though it does not look like one.
	loose bool
}

type form int

const (
	literal form = iota
	glob
	unknown
)

// unseen stands in a word's text for what is known only once the shell runs.
const unseen = "$X"

// anything stands for any number of arguments of which nothing is known.
var anything = word{text: unseen, form: unknown, loose: true}

func readWord(source *syntax.Word) word {
	var w word
	var text, bare strings.Builder
	vary := func(f form, splits bool) {
		w.form, w.loose = max(w.form, f), w.loose || splits || text.Len() == 0
	}
	expand := func(splits bool) {
		vary(unknown, splits)
		text.WriteString(anything.text)
	}
	for _, part := range source.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			for i := 0; i < len(part.Value); i++ {
				c := part.Value[i]
				switch {
				case c == '\\' && i+1 < len(part.Value):
					i++
					text.WriteByte(part.Value[i])
					continue
				case c == '*' || c == '?' || c == '[' && (len(part.Value) > 1 || len(source.Parts) > 1):
					vary(glob, false)
				}
				text.WriteByte(c)
				bare.WriteByte(c)
			}
		case *syntax.SglQuoted:
			if part.Dollar && strings.Contains(part.Value, `\`) {
				vary(unknown, false)
			}
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			for _, inner := range part.Parts {
				if lit, ok := inner.(*syntax.Lit); ok {
					text.WriteString(unescapeQuoted(lit.Value))
					continue
				}
				param, ok := inner.(*syntax.ParamExp)
				expand(ok && param.Param != nil && param.Param.Value == "@")
			}
		default:
			expand(true)
		}
	}
	w.text = text.String()
	if _, braced, ok := strings.Cut(bare.String(), "{"); ok && (strings.Contains(braced, ",") || isSequence(braced)) {
		w.form, w.loose = unknown, w.loose || w.text[0] == '{'
	}
	return w
}

// isSequence tells the rest of {1..3} from that of git's @{u}..HEAD.
func isSequence(braced string) bool {
	for part := range strings.SplitSeq(braced, "{") {
		if inside, _, _ := strings.Cut(part, "}"); strings.Contains(inside, "..") {
			return true
		}
	}
	return false
}

func unescapeQuoted(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	return strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\$`, `$`, "\\`", "`", "\\\n", "").Replace(text)
}

func literals(tokens []string) []word {
	words := make([]word, len(tokens))
	for i, token := range tokens {
		words[i].text = token
	}
	return words
}

func texts(words []word) []string {
	tokens := make([]string, len(words))
	for i, w := range words {
		tokens[i] = w.text
	}
	return tokens
}

func varies(w word) bool { return w.form != literal }

// among reports whether name is in a list parted by single spaces.
func among(name, list string) bool {
	for known := range strings.SplitSeq(list, " ") {
		if known == name {
			return true
		}
	}
	return false
}
