package domain

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	// fresh stands for a part of a name that no file has yet, such as the time.
	fresh = "\x00"
	// elsewhere stands for a path whose loss does not matter: a temporary one, or one that undo covers.
	elsewhere = "~/" + fresh
)

// run rehearses one command, and gives what it prints.
func (r *rehearsal) run(c command, in output) output {
	if len(c.words) == 0 {
		return printing(unseen)
	}
	switch program, rest := c.program(), c.words[1:]; {
	case among(program, shells):
		if operands, inline, _ := shellOptions(rest); inline && len(operands) > 0 {
			return r.shell(operands[0].text, r.names(operands[min(2, len(operands)):]), in)
		} else if len(operands) == 0 {
			return r.shell(in(), nil, printing(unseen))
		}
	case program == "eval":
		return r.script(strings.Join(texts(rest), " "), in)
	case program == "trap" && len(rest) > 0:
		r.traps = append(r.traps, rest[0].text)
	case program == "find":
		return r.find(c)
	case program == "xargs":
		r.xargs(rest, in)
	case among(program, "fd fdfind") && c.has("-x -X --exec --exec-batch"):
		at := slices.IndexFunc(c.words, func(w word) bool { return among(w.text, "-x -X --exec --exec-batch") })
		name := r.prints(command{words: c.words[:at]}, in)()
		r.runOn(slices.Concat(c.words[at+1:], literals([]string{"{}"})), "{}", name)
	case len(c.inner) > 0:
		return r.run(c.inner[0], in)
	case among(program, "cd pushd popd"):
		r.enter(c)
		return printing("")
	case among(program, "shift set") && (program == "shift" || c.has("--")):
		r.arguments([]string{unseen})
	case among(program, "read mapfile readarray unset getopts"), program == "printf" && c.has("-v"):
		names, _ := c.operands("-d -n -p -u")
		for _, name := range names {
			r.variables[name.text] = unseen
		}
		if program == "read" && len(names) == 1 && !c.has("-a -u") {
			r.variables[names[0].text], _, _ = strings.Cut(in(), "\n")
		}
	default:
		r.destroy(c)
		return r.prints(c, in)
	}
	return printing(unseen)
}

// runOn runs a command with a name in the place of mark.
func (r *rehearsal) runOn(words []word, mark, name string) {
	words = slices.Clone(words)
	for i, w := range words {
		if n := strings.Count(w.text, mark); n > 0 && r.affords(n*len(name)) {
			words[i] = spelt(strings.ReplaceAll(w.text, mark, name))
		}
	}
	if len(words) > 0 && r.depth <= maxNesting && r.affords(stepCost*len(words)/4) {
		r.depth++
		r.run(unwrap(words, r.depth), printing(unseen))
		r.depth--
	}
}

func (r *rehearsal) xargs(words []word, in output) {
	harmless, others, _, _ := wrapperOptions("xargs")
	args, ok := readOptions(harmless+" "+others+" -J=").scan(words, true)
	if !ok || len(args.operands) == 0 {
		return
	}
	if args.hasAny("-a --arg-file") {
		in = printing(unseen)
	}
	run, mark := slices.Concat(args.operands, literals([]string{unseen + fresh})), unseen+fresh
	for _, given := range slices.Concat(args.given["-I"], args.given["-i"], args.given["--replace"], args.given["-J"]) {
		run, mark = args.operands, cmp.Or(given.text, "{}")
	}
	r.each(func() []string {
		if len(run) > len(args.operands) && !args.hasAny("-0 --null -d --delimiter") {
			return strings.Fields(in())
		}
		return lines(in())
	}, func(name string) { r.runOn(run, mark, name) })
}

// enter follows cd, which it takes to succeed.
func (r *rehearsal) enter(c command) {
	const stack = "pushd stack" // no script can name it
	from, to := r.variable("PWD"), unseen
	switch operands, _ := c.operands(""); {
	case c.program() == "popd":
		to, r.variables[stack], _ = strings.Cut(r.variable(stack), "\n")
	case c.has("-"):
		to = r.variable("OLDPWD")
	case len(operands) == 0:
		to = r.variable("HOME")
	case len(operands) == 1:
		// A pattern stands first for itself, and cd fails if it has several matches.
		names := r.at.globbed(r.locate(operands[0]))
		if to = names[len(names)-1]; !strings.Contains(to, unseen) {
			to = r.at.Resolve(to)
		}
	}
	if c.program() == "pushd" {
		r.variables[stack] = from + "\n" + r.variable(stack)
	}
	r.affords(stepCost*strings.Count(to, string(filepath.Separator)) + len(r.variables[stack]))
	r.variables["OLDPWD"], r.variables["PWD"] = from, cmp.Or(to, unseen)
}

// prints knows the programs that scripts get names of files from. It may give more names than they would.
func (r *rehearsal) prints(c command, in output) output {
	operands, _ := c.operands("")
	verb := ""
	if len(operands) > 0 {
		verb = operands[0].text
	}
	switch program := c.program(); {
	case program == "mktemp", c.listsCovered(verb):
		return printing(elsewhere)
	case program == "date":
		return printing(fresh)
	case program == "pwd":
		return printing(r.variable("PWD"))
	case (program == "realpath" && len(c.words) == 2 || program == "readlink" && c.has("-f")) && len(operands) == 1 && r.locate(operands[0]).form == literal:
		return printing(r.at.Resolve(r.locate(operands[0]).text))
	case program == "dirname" && len(operands) == 1 && !strings.Contains(verb, unseen):
		return printing(path.Dir(verb))
	case program == "basename" && len(operands) > 0 && !strings.Contains(verb, unseen):
		return printing(strings.TrimSuffix(path.Base(verb), strings.Join(texts(operands[1:]), "")))
	case program == "echo", program == "printf" && among(verb, `%s\n %s\0`), program == "ls" && (c.flagged("d") || len(operands) > 0 && operands[0].form == glob):
		return printing(strings.Join(r.names(operands), "\n"))
	case program == "ls" && len(operands) == 0 && !c.flagged("aAR"):
		return printing(strings.Join(r.names([]word{{text: "*", form: glob}}), "\n"))
	case among(program, "head tail sort uniq") && !slices.ContainsFunc(operands, func(w word) bool { return strings.Trim(w.text, "+0123456789") != "" }):
		return in
	case among(program, "grep egrep") && c.flagged("lL") && len(operands) > 1:
		return printing(c.grepped(r.names(operands[1:])))
	case among(program, "grep egrep") && len(operands) == 1 && !c.flagged("rRof", "--recursive"):
		return func() string { return c.grep(verb, in()) }
	}
	return printing(unseen)
}

// listsCovered reports whether a program lists only files that git does not ignore.
func (c command) listsCovered(verb string) bool {
	switch c.program() {
	case "git":
		return verb == "ls-files" && !c.flagged("i", "--ignored") && (!c.flagged("o", "--others") || c.has("--exclude-standard")) ||
			verb == "diff" && c.has("--name-only") || verb == "grep" && c.flagged("lL")
	case "rg", "fd", "fdfind":
		return !c.flagged("uI", "--unrestricted", "--no-ignore-vcs")
	}
	return false
}

// grepped stands for the files that grep -l may name: any under its operands, with the endings that --include asks for.
func (c command) grepped(operands []string) string {
	var endings, names []string
	for _, w := range c.words {
		if pattern, ok := strings.CutPrefix(w.text, "--include="); ok {
			endings = append(endings, pattern[strings.LastIndexAny(pattern, "*?]")+1:])
		}
	}
	if endings == nil {
		endings = []string{""}
	}
	for _, operand := range operands {
		for _, ending := range endings {
			if strings.HasSuffix(operand, ending) { // it may be a file itself
				names = append(names, operand)
			}
			names = append(names, operand+"/"+unseen+ending)
		}
	}
	return strings.Join(names, "\n")
}

// grep keeps every line if it does not follow the pattern or the options.
func (c command) grep(pattern, text string) string {
	if c.program() == "grep" && !c.flagged("E") && strings.ContainsAny(pattern, "(){}|+?") || strings.Contains(pattern, unseen) ||
		slices.ContainsFunc(c.words, func(w word) bool { return strings.HasPrefix(w.text, "-") && strings.Trim(w.text, "-Evz") != "" }) {
		return text
	}
	wanted, err := regexp.Compile(pattern)
	if err != nil {
		return text
	}
	inverted := c.flagged("v")
	return strings.Join(slices.DeleteFunc(lines(text), func(line string) bool {
		return !strings.Contains(line, unseen) && wanted.MatchString(line) == inverted
	}), "\n")
}
