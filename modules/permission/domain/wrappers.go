package domain

import (
	"slices"
	"strings"
)

const shells = "sh bash zsh dash ksh ash"

// wrapperOptions gives the options of a program that runs its operands as a command: those that
// change nothing that matters, and the others. Using a program that is not plain always matters.
func wrapperOptions(program string) (harmless, others string, plain, ok bool) {
	switch program {
	case "env":
		return "", "-i --ignore-environment -u= --unset= -C= --chdir= -v --debug", true, true
	case "nohup", "builtin":
		return "", "", true, true
	case "command":
		return "-p", "", true, true
	case "exec":
		return "", "-c -l -a=", true, true
	case "time":
		return "-p -v --verbose --portability -f= --format= -q --quiet", "-o= --output= -a --append -l", true, true
	case "nice":
		return "-n= --adjustment= -NUM", "", true, true
	case "timeout":
		return "-s= --signal= -k= --kill-after= --preserve-status --foreground -v --verbose", "", true, true
	case "stdbuf":
		return "-i= -o= -e= --input= --output= --error=", "", true, true
	case "xargs":
		return "-0 --null -r --no-run-if-empty -t --verbose -x --exit -n= --max-args= -L= -P= --max-procs= -s= --max-chars= " +
			"-d= --delimiter= -E= -I= -i? --replace?", "-a= --arg-file= -p --interactive -o --open-tty -l? -e?", true, true
	case "sudo", "doas":
		return "", "-A -b -E -H -i -k -n -P -S -s -u= -g= -C= -D= -h= -p= -R= -r= -t= -T= -U= --user= --group= --chdir= --host= " +
			"--prompt= --preserve-env? --set-home --login --shell --non-interactive --stdin --background --askpass", false, true
	case "setsid", "busybox":
		return "", "-c -f -w --ctty --fork --wait", false, true
	}
	return "", "", false, false
}

// unwrap makes a command of words, with whatever it would run in turn.
func unwrap(words []word, depth int) command {
	c := command{words: words}
	if depth > maxNesting {
		return unreadable("it is nested too deeply to analyse")
	}
	switch program := c.program(); {
	case among(program, shells):
		c.inner, c.plain = shellScript(words[1:], depth+1)
	case program == "eval":
		c.inner = nested(words[1:], depth+1)
	case program == "find":
		for _, run := range findCommands(words[1:]) {
			c.inner = append(c.inner, unwrap(run, depth+1))
		}
	case program == "git":
		c.inner, c.plain = gitCommand(words, depth+1)
	case program == "command" && len(words) > 1 && among(words[1].text, "-v -V"):
	default:
		c.inner, c.plain = wrapped(program, words[1:], depth+1)
	}
	c.plain = c.plain && c.installed()
	return c
}

func wrapped(program string, words []word, depth int) (inner Script, plain bool) {
	harmless, others, plain, ok := wrapperOptions(program)
	if !ok {
		return nil, false
	}
	args, ok := readOptions(harmless+" "+others).scan(words, true)
	if !ok {
		return Script{unreadable(program + " has an option that is not known")}, false
	}
	for name := range readOptions(others) {
		plain = plain && args.given[name] == nil
	}
	run := args.operands
	switch program {
	case "timeout":
		if len(run) > 0 && !varies(run[0]) {
			run = run[1:]
		}
	case "env", "sudo":
		for ; len(run) > 0 && (strings.Contains(run[0].text, "=") || run[0].text == "-"); run = run[1:] {
			name, value, _ := strings.Cut(run[0].text, "=")
			plain = plain && !run[0].loose && harmlessVariable(name, word{text: value, form: run[0].form})
		}
	case "xargs":
		if len(run) == 0 {
			run = literals([]string{"echo"})
		}
		for _, mark := range slices.Concat(args.given["-I"], args.given["-i"], args.given["--replace"]) {
			plain = plain && !varies(mark)
			if mark.text == "" {
				mark.text = "{}"
			}
			run = fillIn(run, mark.text, true)
		}
		run = append(slices.Clip(run), anything)
	}
	if len(run) == 0 {
		return nil, false
	}
	return Script{unwrap(run, depth)}, plain
}

// fillIn marks the words in which a program will replace mark.
func fillIn(words []word, mark string, loose bool) []word {
	words = slices.Clone(words)
	for i, w := range words {
		if strings.Contains(w.text, mark) {
			words[i] = word{strings.ReplaceAll(w.text, mark, anything.text), unknown, w.loose || loose && strings.HasPrefix(w.text, mark)}
		}
	}
	return words
}

// shellScript finds the text of sh -c. A shell that reads a file or its input wraps nothing that can be seen.
func shellScript(words []word, depth int) (inner Script, plain bool) {
	operands, inline, plain := shellOptions(words)
	if !inline || len(operands) == 0 {
		return nil, false
	}
	return nested(operands[:1], depth), plain
}

// shellOptions finds a shell's operands. With inline, the first is the text to run.
func shellOptions(words []word) (operands []word, inline, plain bool) {
	plain = true
	for ; len(words) > 0 && strings.IndexAny(words[0].text, "-+") == 0; words = words[1:] {
		option := words[0].text
		long := strings.HasPrefix(option, "--")
		inline = inline || !long && strings.Contains(option, "c")
		plain = plain && !varies(words[0]) && (among(option, "-- --login --noprofile --norc") || !long && strings.Trim(option, "-celuxo") == "")
		if len(words) > 1 && (!long && strings.ContainsAny(option, "oO") || among(option, "--rcfile --init-file")) {
			words = words[1:]
			plain = plain && among(words[0].text, "pipefail errexit nounset")
		}
	}
	return words, inline, plain
}

func nested(words []word, depth int) Script {
	script := parse(strings.Join(texts(words), " "), depth)
	if slices.ContainsFunc(words, varies) {
		script = append(script, unreadable("it runs text that is not known yet"))
	}
	return script
}

// gitCommand treats git's own options as a wrapper, so that "git -C dir push" is seen as "git push".
func gitCommand(words []word, depth int) (inner Script, plain bool) {
	if len(words) < 3 || !strings.HasPrefix(words[1].text, "-") {
		return nil, false
	}
	const others = "-c= --config-env= --git-dir= --work-tree= --namespace= --exec-path? --bare -p --paginate"
	args, ok := readOptions("-C= -P --no-pager --no-optional-locks --literal-pathspecs --no-replace-objects "+others).scan(words[1:], true)
	if !ok {
		return Script{{words: []word{words[0], anything}}}, false
	}
	plain = !slices.ContainsFunc(args.given["-C"], varies)
	for name := range readOptions(others) {
		plain = plain && args.given[name] == nil
	}
	return Script{unwrap(slices.Concat(words[:1], args.operands), depth)}, plain
}
