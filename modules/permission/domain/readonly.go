package domain

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:embed readers.txt
var readersText string

// reader is one way to use a program that changes nothing. readers.txt explains the fields.
type reader struct {
	options  options
	any      bool
	operands int
	needs    string
	roams    string
}

// readerLines maps each name in readers.txt to its entries, which are read when a command needs them.
var readerLines = sync.OnceValue(func() map[string][]string {
	entries := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(readersText, "\n  ", " ")) {
		if names, entry, ok := strings.Cut(line, ": "); ok && line[0] != '#' {
			for name := range strings.SplitSeq(names, ", ") {
				entries[name] = append(entries[name], entry)
			}
		}
	}
	return entries
})

var readerCache sync.Map // entry → reader

func readerOf(entry string) reader {
	if cached, ok := readerCache.Load(entry); ok {
		return cached.(reader)
	}
	r := reader{operands: -1}
	var list strings.Builder
	for field := range strings.FieldsSeq(entry) {
		switch key, value, _ := strings.Cut(field, ":"); {
		case key == "any":
			r.any = true
		case key == "group":
			r.needs = "a subcommand"
		case key == "operands":
			r.operands, _ = strconv.Atoi(value)
		case key == "needs":
			r.needs = strings.ReplaceAll(value, ",", " ")
		case key == "roams":
			r.roams = value
		case key[0] == '@':
			list.WriteString(readerLines()[key][0] + " ")
		default:
			list.WriteString(field + " ")
		}
	}
	r.options = readOptions(list.String())
	readerCache.Store(entry, r)
	return r
}

// Changes says why the script may change something. It is empty if the script is known to only read.
func (s Script) Changes() string {
	for _, c := range s {
		if why := c.changes(); why != "" {
			return why
		}
	}
	return ""
}

func (c command) changes() string {
	if c.doubt != "" || len(c.words) == 0 {
		return c.doubt
	}
	if _, reads := c.reader(); !reads && !c.plain {
		return c.String() + " is not known to only read"
	}
	return c.inner.Changes()
}

// reader finds the entry that vouches for the program itself.
func (c command) reader() (reader, bool) {
	if len(c.words) == 0 || !c.installed() {
		return reader{}, false
	}
	program, rest := c.program(), c.words[1:]
	switch {
	case strings.ContainsAny(program, " @"):
		return reader{}, false
	case program == "find":
		return reader{}, findReads(rest)
	case program == "test" || program == "[":
		return reader{}, testReads(rest)
	case program == "printf": // -v and %n assign
		return reader{}, len(rest) > 0 && !varies(rest[0]) && !strings.HasPrefix(rest[0].text, "-") && !printfAssigns(rest[0].text)
	case len(rest) == 1 && rest[0].text == "--version" && among(program, "git rg node npm python python3 gcc clang make"):
		return reader{}, true
	case len(rest) == 1 && rest[0].text == "--version" && among(program, "rustc cargo"): // rustup fetches or runs the project's toolchain
		return reader{roams: "*"}, true
	}
	name := program
	for len(rest) > 0 && !varies(rest[0]) && readerLines()[name+" "+rest[0].text] != nil && !strings.Contains(rest[0].text, " ") {
		name, rest = name+" "+rest[0].text, rest[1:]
	}
	for _, entry := range readerLines()[name] {
		if r := readerOf(entry); r.accepts(program, rest) {
			return r, true
		}
	}
	return reader{}, false
}

func printfAssigns(format string) bool {
	return slices.ContainsFunc(strings.Split(format, "%")[1:], func(verb string) bool {
		return strings.HasPrefix(strings.TrimLeft(verb, "#'-+ .*0123456789hjlLtz"), "n")
	})
}

func (r reader) accepts(program string, words []word) bool {
	if r.any {
		return true
	}
	// These take no options after the first operand, or do so only on some systems.
	leading := among(program, "awk gawk mawk go uniq xxd")
	args, ok := r.options.scan(words, leading)
	switch {
	case !ok, r.needs != "" && !args.hasAny(r.needs):
		return false
	case r.operands >= 0 && (len(args.operands) > r.operands || slices.ContainsFunc(words, varies)):
		return false
	case program == "sed": // only GNU's reads an -e that follows an operand
		first, _ := r.options.scan(words, true)
		return sedReads(args) && sedReads(first)
	case among(program, "tree xxd"): // they do not split -abc as getopt does
		return !slices.ContainsFunc(words, func(w word) bool {
			name, _, _ := strings.Cut(w.text, "=")
			return strings.HasPrefix(name, "-") && r.options[name] == 0
		})
	case program == "go": // go doc does read flags after an operand
		return !slices.ContainsFunc(args.operands, func(w word) bool { return w.loose || strings.HasPrefix(w.text, "-") })
	case program == "date": // any other operand sets the clock
		return len(args.operands) == 0 || strings.HasPrefix(args.operands[0].text, "+")
	case program == "read":
		return !slices.ContainsFunc(args.operands, func(w word) bool { return !harmlessVariable(w.text, anything) })
	case strings.HasSuffix(program, "awk"):
		return awkReads(args)
	}
	return true
}
