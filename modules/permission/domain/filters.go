package domain

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// sedScript matches scripts that only select, replace and print: no w, r or e, as a command or a flag.
// Implementations disagree on a delimiter inside brackets, so that is not matched either.
var sedScript = sync.OnceValue(func() *regexp.Regexp {
	pattern := func(delimiter string) string {
		member := `(?:\[:[a-z]+:\]|\\[a-z.]|[^][\\\n` + delimiter
		return `(?:[^[\\\n` + delimiter + `]|\\.|\[\^?` + member + `^])` + member + `])*\])*`
	}
	commands := `[pdqQ=nNlgGhHxDP}]`
	for _, d := range []string{`/`, `\|`, `#`, `,`, `@`} {
		commands += `|s` + d + pattern(d) + d + `(?:[^\\\n` + d + `]|\\.)*` + d + `[gpiImM0-9]*`
	}
	address := `(?:[+~]?[0-9]+(?:~[0-9]+)?|\$|/` + pattern("/") + `/I?)`
	selector := `\s*(?:` + address + `(?: *, *` + address + `)?)? *!? *`
	return regexp.MustCompile(`^(?:` + selector + `(?:\{|(?:` + commands + `)?[ }]*(?:[;\n]|$)))*$`)
})

// sedLines reports whether a script is the usual "10,20p", which spares compiling sedScript.
func sedLines(script string) bool { return strings.Trim(script, "0123456789,$p;") == "" }

func sedReads(args arguments) bool {
	scripts := slices.Concat(args.given["-e"], args.given["--expression"])
	if len(scripts) == 0 && len(args.operands) > 0 {
		scripts = args.operands[:1]
	}
	return !slices.ContainsFunc(scripts, func(script word) bool {
		return varies(script) || !sedLines(script.text) && !sedScript().MatchString(script.text)
	})
}

// awkReads accepts a program in which nothing can name a file or a command: output is redirected only
// by > or | after print, and input only by getline or ARGV. Gawk opens connections for /inet files.
func awkReads(args arguments) bool {
	if len(args.operands) == 0 || varies(args.operands[0]) {
		return false
	}
	program := args.operands[0].text
	_, printing, _ := strings.Cut(program, "print")
	return !strings.ContainsAny(strings.ReplaceAll(printing, "||", ""), ">|") &&
		!slices.ContainsFunc([]string{"system", "getline", "ARGV", "ENVIRON", "SYMTAB", "extension", "@", "\\\n"}, func(name string) bool {
			return strings.Contains(program, name)
		}) &&
		!slices.ContainsFunc(args.operands[1:], func(file word) bool { return file.form == unknown || strings.HasPrefix(file.text, "/inet") })
}

// testReads refuses -v and -R, whose operand Bash evaluates, and anything that may become them.
func testReads(words []word) bool {
	for _, w := range words {
		if among(w.text, "-v -R") || w.loose {
			return false
		}
	}
	return true
}
