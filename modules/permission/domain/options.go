package domain

import (
	"slices"
	"strings"
)

// options maps each known option of a program to how it takes a value.
type options map[string]arity

type arity int

const (
	none     arity = iota + 1
	required       // attached, or else the next argument
	attached       // optional, and never the next argument
)

// readOptions reads a list such as "-n -e= --color?", where = marks a required value and ? an optional one.
func readOptions(list string) options {
	known := options{}
	for name := range strings.FieldsSeq(list) {
		switch last := len(name) - 1; name[last] {
		case '=':
			known[name[:last]] = required
		case '?':
			known[name[:last]] = attached
		default:
			known[name] = none
		}
	}
	return known
}

// arguments are a command's words, sorted as getopt would.
type arguments struct {
	given    map[string][]word
	operands []word
}

func (a arguments) hasAny(list string) bool {
	return slices.ContainsFunc(strings.Fields(list), func(name string) bool { return a.given[name] != nil })
}

// scan fails at an option that is not known, and at a word that may become one. With leading, the
// options end at the first operand, as a wrapper's do.
func (o options) scan(words []word, leading bool) (args arguments, ok bool) {
	args.given = map[string][]word{}
	for len(words) > 0 {
		w := words[0]
		option := len(w.text) > 1 && w.text[0] == '-'
		switch {
		case leading && !option:
			args.operands = words
			return args, true
		case w.loose:
			return args, false
		case w.text == "--":
			args.operands = append(args.operands, words[1:]...)
			return args, true
		case !option:
			args.operands = append(args.operands, w)
		default:
			wanting, ok := o.take(w, args.given)
			// Git reads some options in a pass of their own, so a value must not look like a long one.
			if !ok || wanting != "" && (len(words) == 1 || words[1].loose || wanting != "-e" && strings.HasPrefix(words[1].text, "--")) {
				return args, false
			}
			if wanting != "" {
				words = words[1:]
				args.given[wanting] = append(args.given[wanting], words[0])
			}
		}
		words = words[1:]
	}
	return args, true
}

// take records the options in one word, and names the one that takes the next word as its value.
func (o options) take(w word, given map[string][]word) (wanting string, ok bool) {
	name, value, valued := strings.Cut(w.text, "=")
	if kind := o[name]; kind != 0 && len(name) > 2 {
		if kind == required && !valued {
			return name, true
		}
		given[name] = append(given[name], word{text: value, form: w.form})
		return "", kind != none || !valued
	}
	if o["-NUM"] != 0 && strings.Trim(w.text[1:], "0123456789") == "" {
		return "", true
	}
	for i := 1; i < len(w.text); i++ {
		name, value := "-"+w.text[i:i+1], w.text[i+1:]
		switch kind := o[name]; {
		case kind == 0:
			return "", false
		case kind == none:
			given[name] = []word{{}}
		case kind == required && value == "":
			return name, true
		default:
			given[name] = append(given[name], word{text: value, form: w.form})
			// An expansion that is empty would leave the option to take the next word.
			return "", !varies(w)
		}
	}
	return "", true
}
